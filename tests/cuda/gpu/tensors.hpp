#pragma once

// The tensors that the reference computes for a subject, and their copies on the device.

#include <constshape/backends/cuda/runtime.hpp>
#include <constshape/backends/reference/interpreter.hpp>
#include <constshape/ops/common/loops.hpp>

#include <cuda_fp16.h>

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

  // These work on all the memory of a tensor's owner, which is larger if it is nested.
  std::size_t bytes(int id) const { return static_cast<std::size_t>(subject_.plan.bytes_of(placement(id).owner)); }

  /// Full of NaN.
  DeviceMemory unwritten(int id) const { return uploaded(std::vector<std::byte>(bytes(id), std::byte{0xFF})); }

  std::vector<std::byte> as_stored(int id) const {
    std::vector<std::byte> memory(bytes(id), std::byte{0xFF});
    store(id, memory);
    return memory;
  }

  void store(int id, std::vector<std::byte>& memory) const {
    for_each_element(id, [&](std::size_t place, double value, auto stored) {
      stored = static_cast<decltype(stored)>(static_cast<float>(value));
      std::memcpy(&memory[place], &stored, sizeof stored);
    });
  }

  /// The norm of the error over the norm of what is expected. The tensor may be in any memory.
  double error(int id, const void* owner) const {
    std::vector<std::byte> memory(bytes(id));
    require(copy_and_wait(memory.data(), owner, memory.size(), nullptr));
    double error = 0;
    double size = 0;
    for_each_element(id, [&](std::size_t place, double value, auto stored) {
      std::memcpy(static_cast<void*>(&stored), &memory[place], sizeof stored);
      error += std::pow(double{static_cast<float>(stored)} - value, 2);
      size += std::pow(value, 2);
    });
    return std::sqrt(error / size);
  }

 private:
  const Placement& placement(int id) const { return subject_.plan.placements[id]; }

  /// Calls `visit(its first byte in the owner, its value, an element of the stored type)`.
  template <class Visit>
  void for_each_element(int id, const Visit& visit) const {
    const auto& tensor = reference_[id];
    const Strided strides = subject_.plan.strides_of(id);
    const auto visit_as = [&](auto stored) {
      constshape::reference::detail::for_each_index(tensor.shape, [&](const auto& at) {
        std::int64_t place = placement(id).start;
        for (int i = 0; i < tensor.shape.rank(); ++i)
          place += at[i] * strides.stride_at(i) * std::int64_t{sizeof stored};
        visit(static_cast<std::size_t>(place), tensor[at], stored);
      });
    };
    if (subject_.int8())
      visit_as(std::int8_t{});
    else if (placement(id).fp16)
      visit_as(__half{});
    else
      visit_as(0.0F);
  }

  const Subject& subject_;
  StoredWeights weights_;
  constshape::reference::detail::Interpreter reference_{weights_};
};

}  // namespace bench
