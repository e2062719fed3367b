#pragma once

// One step of a network by itself, on the tensors that the reference computed, so that what is timed is checked too.

#include <constshape/cuda/chain.hpp>
#include <constshape/plan/lowering.hpp>
#include <constshape/reference/interpreter.hpp>
#include <constshape/weights/fold.hpp>

#include <cmath>
#include <cstddef>
#include <span>
#include <stdexcept>
#include <vector>

#include "subjects.hpp"

namespace bench {

using constshape::reference::detail::Interpreter;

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

/// A tensor in the order in which the plan keeps it.
inline std::vector<float> as_stored(const PlanView& plan, const Interpreter& reference, int id) {
  const auto& tensor = reference[id];
  const Strided strides(tensor.shape, plan.storage[id].reordered);
  std::vector<float> values(tensor.values.size());
  constshape::reference::detail::for_each_index(tensor.shape, [&](const auto& at) {
    std::int64_t offset = 0;
    for (int i = 0; i < tensor.shape.rank(); ++i) offset += at[i] * strides.stride_at(i);
    values[static_cast<std::size_t>(offset)] = static_cast<float>(tensor[at]);
  });
  return values;
}

/// The norm of the error over the norm of what is expected.
inline double relative_error(const DeviceMemory& result, const std::vector<float>& expected, cudaStream_t stream) {
  std::vector<float> got(expected.size());
  require(copy_and_wait(got.data(), result.get(), got.size() * sizeof(float), stream));
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    error += std::pow(double{got[i]} - double{expected[i]}, 2);
    size += std::pow(double{expected[i]}, 2);
  }
  return std::sqrt(error / size);
}

class Layer {
 public:
  Layer(const PlanView& plan, int index, const KernelEntry& kernel, const Interpreter& reference,
        std::span<const float> weights)
      : kernel_(kernel),
        expected_(as_stored(plan, reference, plan.steps[index].result)),
        output_(uploaded(std::vector<float>(expected_.size(), NAN))) {
    const Step& step = plan.steps[index];
    const StepWeights folded = fold_weights(plan.graph, step, weights);
    Operands& io = arguments_.io;
    for (int i = 0; i < operand_count(plan.graph, step); ++i)
      io.inputs[i] = keep(uploaded(as_stored(plan, reference, operand(plan.graph, step, i))));
    io.weights = keep(kernel.pack != nullptr ? uploaded(kernel.pack(folded.weights)) : uploaded(folded.weights));
    io.biases = keep(uploaded(folded.biases));
    io.output = output_.get();
    arguments_.scratch = keep(allocated(kernel.scratch_bytes));
  }

  void enqueue(cudaStream_t stream) const {
    for (const Launch& launch : kernel_.launches)
      if (launch.kernel != nullptr) require(Chain::launch(launch, arguments_, stream));
  }

  double error(cudaStream_t stream) const { return relative_error(output_, expected_, stream); }

 private:
  float* keep(DeviceMemory memory) { return static_cast<float*>(memories_.emplace_back(std::move(memory)).get()); }

  KernelEntry kernel_;
  std::vector<float> expected_;
  DeviceMemory output_;
  std::vector<DeviceMemory> memories_;
  Arguments arguments_;
};

}  // namespace bench
