#pragma once

// The tensors that the reference computes for a subject, and their copies on the device.

#include <constshape/backends/cuda/runtime.hpp>
#include <constshape/backends/reference/interpreter.hpp>
#include <constshape/ops/common/loops.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <random>
#include <span>
#include <stdexcept>
#include <vector>

#include "subject.hpp"

namespace bench {

inline void require(const constshape::Status& status) {
  if (!status) throw std::runtime_error(status.message());
}

inline DeviceMemory allocated(std::size_t bytes) {
  DeviceMemory memory;
  require(allocate(memory, bytes));
  return memory;
}

template <class T>
DeviceMemory uploaded(const std::vector<T>& values) {
  DeviceMemory memory = allocated(values.size() * sizeof(T));
  require(copy_and_wait(memory.get(), values.data(), values.size() * sizeof(T), nullptr));
  return memory;
}

/// A subject's tensors are all float, or all int8.
class Expected {
 public:
  explicit Expected(const Subject& subject) : subject_(subject), weights_(subject.random_weights()) {
    std::mt19937 random(2);
    for (double& value : reference_[0].values)
      value = static_cast<std::int8_t>(random()) / (subject.int8() ? 1.0 : 127.0);
    reference_.run();
  }

  std::span<const float> floats() const { return weights_.floats(); }
  const PreparedInt8& int8() const { return reference_.int8(); }
  std::size_t bytes(int id) const { return static_cast<std::size_t>(bytes_of(subject_.plan.graph[id])); }

  /// Full of NaN.
  DeviceMemory unwritten(int id) const { return uploaded(std::vector<std::byte>(bytes(id), std::byte{0xFF})); }

  std::vector<std::byte> as_stored(int id) const {
    return subject_.int8() ? as_bytes(in_order<std::int8_t>(id)) : as_bytes(in_order<float>(id));
  }

  /// The norm of the error over the norm of what is expected. The tensor may be in any memory.
  double error(int id, const void* tensor) const {
    return subject_.int8() ? error_in<std::int8_t>(id, tensor) : error_in<float>(id, tensor);
  }

 private:
  template <class T>
  static std::vector<std::byte> as_bytes(const std::vector<T>& values) {
    const auto bytes = std::as_bytes(std::span(values));
    return {bytes.begin(), bytes.end()};
  }

  /// As the plan keeps it.
  template <class T>
  std::vector<T> in_order(int id) const {
    const auto& tensor = reference_[id];
    const Strided strides(tensor.shape, subject_.plan.storage[id].reordered);
    std::vector<T> values(tensor.values.size());
    constshape::reference::detail::for_each_index(tensor.shape, [&](const auto& at) {
      std::int64_t offset = 0;
      for (int i = 0; i < tensor.shape.rank(); ++i) offset += at[i] * strides.stride_at(i);
      values[static_cast<std::size_t>(offset)] = static_cast<T>(tensor[at]);
    });
    return values;
  }

  template <class T>
  double error_in(int id, const void* tensor) const {
    const std::vector<T> expected = in_order<T>(id);
    std::vector<T> got(expected.size());
    require(copy_and_wait(got.data(), tensor, bytes(id), nullptr));
    double error = 0;
    double size = 0;
    for (std::size_t i = 0; i < got.size(); ++i) {
      error += std::pow(static_cast<double>(got[i]) - expected[i], 2);
      size += std::pow(expected[i], 2);
    }
    return std::sqrt(error / size);
  }

  const Subject& subject_;
  StoredWeights weights_;
  constshape::reference::detail::Interpreter reference_{weights_};
};

}  // namespace bench
