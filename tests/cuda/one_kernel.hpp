#pragma once

// Runs a network of one step on kernels of the test's choice, whether or not the engine would choose them.

#include "cuda/support.hpp"

#include <initializer_list>
#include <type_traits>

namespace test {

/// The bytes of a tensor as a kernel finds them.
template <bool InFp16, class Values>
std::vector<std::byte> as_stored(const Values& values) {
  if constexpr (InFp16) {
    return as_stored<false>(std::vector<__half>(values.begin(), values.end()));
  } else {
    const auto bytes = std::as_bytes(std::span(values));
    return {bytes.begin(), bytes.end()};
  }
}

/// The engine's own program, with one kernel for the network's one step.
template <bool InputsInFp16, class Output, class... Inputs>
void run_with(cs::cuda::detail::Program& program, Output& output, const Inputs&... inputs) {
  const std::vector<std::byte> stored[] = {as_stored<InputsInFp16>(inputs.values)...};
  std::vector<std::span<const std::byte>> tensors(std::begin(stored), std::end(stored));
  tensors.push_back(std::as_bytes(std::span(output.values)));
  run_on_copies(tensors, sizeof...(inputs), [&](void* const* at) {
    std::vector<cs::cuda::detail::Binding> bindings;
    bindings.reserve(tensors.size());
    for (const auto& tensor : tensors) bindings.push_back({*at++, tensor.size(), cs::cuda::detail::MemoryKind::device});
    return program.run(bindings);
  });
}

/// Rounds to 8 bits, so that fp16 holds each value exactly and the tensor cores can be held to float's tolerance.
template <class Values>
void coarsen(Values&& values) {
  for (auto& value : values)
    if constexpr (std::is_same_v<decltype(value), float&>) value = std::round(value * 128) / 128;
}

/// A Gemm or a WarpGemm.
template <bool Half, int Rows, int Columns, int Splits, bool ByWarps, class G, int... Values>
cs::cuda::detail::KernelEntry tiled_entry(cs::cuda::detail::Fixed<G, Values...> /*geometry*/) {
  using K = cs::cuda::detail::Fixed<G, Values...>;
  return cs::cuda::detail::entry_of<
      decltype(cs::cuda::detail::tiled_kernel<K, Half, Rows, Columns, Splits, ByWarps>())>();
}

/// A second input is the residual.
template <class Net, bool InputsInFp16 = false>
void check_kernels(std::initializer_list<cs::cuda::detail::KernelEntry> entries) {
  using D = typename Net::Declaration;
  static_assert(cs::detail::plan_of<D>.step_count == 1);
  auto weights = random_weights<Net>();
  coarsen(weights.values());
  const auto check = [&](auto... inputs) {
    (coarsen(inputs.values), ...);
    Heap<typename Net::Output> expected;
    cs::reference::Engine<Net>(weights).run(inputs..., expected);
    for (const cs::cuda::detail::KernelEntry& entry : entries) {
      INFO("kernel ", &entry - entries.begin());
      cs::cuda::detail::Program program(Kernels<Net, cs::cuda::Fp16>::plan, &entry, weights.values(), nullptr,
                                        cs::detail::prepared_int8(weights));
      Heap<typename Net::Output> got;
      run_with<InputsInFp16>(program, got, inputs...);
      check_close(floats(got), floats(expected), has_int8(cs::detail::graph_of<D>) ? 0 : 1e-4);
    }
  };
  if constexpr (Net::input_count == 1)
    check(random_tensor<typename Net::Input>(1));
  else
    check(random_tensor<typename Net::template InputAt<0>>(1), random_tensor<typename Net::template InputAt<1>>(2));
}

}  // namespace test
