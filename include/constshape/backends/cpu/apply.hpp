#pragma once

// Kernels with no network, for applications that are wired by hand. They run on the caller's memory, and unless it is
// strided, allocate nothing. So an output that overlaps an argument ends the program, unless the layer can work in
// place.

#include <constshape/aliases/rules.hpp>
#include <constshape/backends/common/kernels.hpp>
#include <constshape/backends/common/owner.hpp>
#include <constshape/backends/common/single_layer.hpp>
#include <constshape/backends/common/transfers.hpp>
#include <constshape/backends/cpu/kernel.hpp>
#include <constshape/backends/cpu/staged.hpp>
#include <constshape/weights/fold.hpp>

#include <cstddef>
#include <cstring>
#include <type_traits>
#include <utility>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA {
namespace detail {

template <std::size_t Count>
inline constexpr float zeros[Count]{};

template <class K>
void run_kernel(const Operands& io) {
  using Impl = KernelFor<K, Packing::none>;
  static_assert(Impl::scratch_bytes <= max_stack_scratch);
  alignas(arena_alignment) std::byte scratch[static_cast<std::size_t>(larger(1, Impl::scratch_bytes))];
  const Share share{Range{0, Impl::tasks}, nullptr, scratch};
  Impl::run(io, share);
}

template <class D, int Index, class... UserLayers>
void apply_step(const void* const* inputs, const LayerValues& values, void* output) {
  constexpr GraphView graph = graph_of<D>;
  constexpr Step step = plan_of<D>.steps[Index];
  constexpr Node head = graph[step.head];
  Operands io{{}, values.tensors[0], values.find(Role::bias), output};
  for (int i = 0; i < operand_count(graph, step); ++i)
    io.inputs[i] = inputs[behind_views(graph, operand(graph, step, i))];

  if constexpr (is_affine(graph, head)) {
    constexpr auto channels = static_cast<std::size_t>(head.shape[first_of(head.axes)]);
    float scales[channels];
    float shifts[channels];
    for (std::size_t c = 0; c < channels; ++c) {
      const Affine affine = affine_of(graph, values, c);
      scales[c] = static_cast<float>(affine.scale);
      shifts[c] = static_cast<float>(affine.shift);
    }
    run_kernel<KernelAt<D, Index>>({{io.inputs[0]}, scales, shifts, output});
  } else {
    if constexpr (head.op->filters && count_of(head, Role::bias) == 0)
      io.biases = zeros<static_cast<std::size_t>(head.shape[first_of(head.axes)])>;
    run_kernel<KernelAt<D, Index, UserLayers...>>(io);
  }
}

/// Whether each element of an input is read before the output's element at that place is written, and never after.
constexpr bool works_in_place(const PlanView& plan, int input) {
  const GraphView& graph = plan.graph;
  const Step& step = plan.steps[0];
  const bool by_element = graph[step.head].op->in_place;
  bool works = graph[input].shape.size() == graph[step.result].shape.size() &&
               bytes_of(graph[input]) >= bytes_of(graph[step.result]);
  for (int i = 0; !by_element && i < graph[step.head].inputs.count; ++i)
    works = works && behind_views(graph, source_of(graph, graph[step.head], i)) != input;
  return works;
}

template <class D, int... Argument>
void abort_if_overlapping(const void* const* pointers, const std::size_t* sizes,
                          std::integer_sequence<int, Argument...> /*read*/) {
  constexpr bool in_place[] = {(Argument < graph_of<D>.totals.inputs && works_in_place(plan_of<D>, Argument))...};
  constexpr int count = sizeof...(Argument);
  const void* output = pointers[count];
  for (int i = 0; i < count; ++i) {
    if (share_memory(pointers[i], sizes[i], output, sizes[count]) && !(in_place[i] && pointers[i] == output))
      abort_with("a kernel's output overlaps another of its arguments, which it would overwrite before reading it");
  }
}

template <class Call, class... UserLayers, class... Tensors>
void apply_packed(Tensors&&... tensors) {
  using D = typename Call::Declaration;
  const void* const pointers[] = {tensors.data()...};
  void* output = const_cast<void*>(pointers[sizeof...(Tensors) - 1]);
  constexpr int steps = plan_of<D>.step_count;
  if constexpr (steps == 0) {
    constexpr int source = behind_views(graph_of<D>, graph_of<D>.output(0));
    std::memmove(output, pointers[source], static_cast<std::size_t>(bytes_of(graph_of<D>[source])));
  } else {
    const std::size_t sizes[] = {tensors.size() * sizeof *tensors.data()...};
    abort_if_overlapping<D>(pointers, sizes, std::make_integer_sequence<int, sizeof...(Tensors) - 1>{});
    constexpr Node head = graph_of<D>[plan_of<D>.steps[0].head];
    LayerValues values{&head};
    for (int slot = 0, next = graph_of<D>.totals.inputs; slot < head.op->role_count; ++slot)
      if (head.counts[slot] > 0) values.tensors[slot] = static_cast<const float*>(pointers[next++]);
    [&]<int... Index>(std::integer_sequence<int, Index...> /*steps*/) {
      (apply_step<D, Index, UserLayers...>(pointers, values, output), ...);
    }(std::make_integer_sequence<int, steps>{});
  }
}

/// The caller has reported the fault. It does so itself, because each template on the way adds to the error.
template <class Call, class... UserLayers, class... Tensors>
  requires(Call::Check::failed || !Call::can_run)
void apply_checked(Tensors&... /*tensors*/) {}

template <class Call, class... UserLayers, class... Tensors>
void apply_checked(Tensors&... tensors) {
  [&]<std::size_t... I>(std::index_sequence<I...> /*arguments*/) {
    apply_packed<Call, UserLayers...>(staged<(I + 1 == sizeof...(I))>(tensors)...);
  }(std::index_sequence_for<Tensors...>{});
}

template <class Rule, class... Options, class... Tensors>
SingleLayerCall<&WithOptions<Rule, Options...>::apply, TypeList<>, Tensors&...> call_of(Tensors&...);

template <class Policy, bool Average>
struct PoolCall {
  static constexpr const char* name = Average ? "cpu::avg_pool" : "cpu::max_pool";
  static constexpr Tensor apply(const LayerName& layer, Tensor x, Settings& settings) {
    if (!Average) return max_pool(layer, x, Policy{}, settings.take_window<MaxPoolOptions>());
    auto options = settings.take_window<AvgPoolOptions>();
    if (const std::int64_t counts = settings.take_one("CountIncludePad"); counts != unset)
      options.count_include_pad = counts != 0;
    return avg_pool(layer, x, Policy{}, options);
  }
};

}  // namespace detail

/// Runs a function that declares one layer, with perhaps a residual add and an activation after it. The arguments
/// are the function's inputs, then the layer's weights in the order weight, bias, mean and variance, then the output.
template <auto Function, class... UserLayers, class... Tensors>
void apply(Tensors&&... tensors) {
  using Call = detail::SingleLayerCall<Function, detail::TypeList<UserLayers...>, Tensors...>;
  if constexpr (Call::Check::failed) detail::ErrorOf<typename Call::Check>::report();
  detail::apply_checked<Call, UserLayers...>(tensors...);
}

/// `conv`, `depthwise_conv`, `conv_transpose`, `dense`, `max_pool` and `avg_pool` each run one layer, with no network.
/// They take the options of the shape aliases, so that one list serves both. The weights are Io, Wio, Hwio or Dhwio.
template <PaddingPolicy Policy, class... Options>
void conv(const auto& input, const auto& weights, const auto& bias, auto&& output) {
  using Call = decltype(detail::call_of<detail::ConvRule<Policy>, Options...>(input, weights, bias, output));
  if constexpr (Call::Check::failed) detail::ErrorOf<typename Call::Check>::report();
  detail::apply_checked<Call>(input, weights, bias, output);
}

template <PaddingPolicy Policy, class... Options>
void depthwise_conv(const auto& input, const auto& weights, const auto& bias, auto&& output) {
  using Call = decltype(detail::call_of<detail::DepthwiseRule<Policy>, Options...>(input, weights, bias, output));
  if constexpr (Call::Check::failed) detail::ErrorOf<typename Call::Check>::report();
  detail::apply_checked<Call>(input, weights, bias, output);
}

template <PaddingPolicy Policy, class... Options>
void conv_transpose(const auto& input, const auto& weights, const auto& bias, auto&& output) {
  using Call = decltype(detail::call_of<detail::ConvTransposeRule<Policy>, Options...>(input, weights, bias, output));
  if constexpr (Call::Check::failed) detail::ErrorOf<typename Call::Check>::report();
  detail::apply_checked<Call>(input, weights, bias, output);
}

template <class First, class... Options>  // With only a pack, nvcc 12.2 garbles it.
void dense(const auto& input, const auto& weights, const auto& bias, auto&& output) {
  using Call = decltype(detail::call_of<detail::DenseRule, First, Options...>(input, weights, bias, output));
  if constexpr (Call::Check::failed) detail::ErrorOf<typename Call::Check>::report();
  detail::apply_checked<Call>(input, weights, bias, output);
}

template <PaddingPolicy Policy, class... Options>
void max_pool(const auto& input, auto&& output) {
  using Call = decltype(detail::call_of<detail::PoolCall<Policy, false>, Options...>(input, output));
  if constexpr (Call::Check::failed) detail::ErrorOf<typename Call::Check>::report();
  detail::apply_checked<Call>(input, output);
}

template <PaddingPolicy Policy, class... Options>
void avg_pool(const auto& input, auto&& output) {
  using Call = decltype(detail::call_of<detail::PoolCall<Policy, true>, Options...>(input, output));
  if constexpr (Call::Check::failed) detail::ErrorOf<typename Call::Check>::report();
  detail::apply_checked<Call>(input, output);
}

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA
