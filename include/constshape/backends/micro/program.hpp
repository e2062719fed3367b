#pragma once

// Turns a plan into calls. Every position is a constant, so neither the graph nor the plan is in the firmware.

#include <constshape/backends/common/index_status.hpp>
#include <constshape/backends/common/kernels.hpp>
#include <constshape/backends/micro/kernel.hpp>
#include <constshape/backends/micro/scratch.hpp>
#include <constshape/plan/int8_data.hpp>
#include <constshape/weights/embedded_format.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace constshape::micro::detail {

/// The batch norms and scales of a step, the last first.
constexpr List<int> affine_layers(const GraphView& graph, const Step& step) {
  List<int> layers;
  for (int id = step.folded; id >= step.head && is_affine(graph, graph[id]); id = graph.input_of(graph[id]))
    layers.push_back(id);
  return layers;
}

/// Where a step's operands start, in the arena and in the embedded arrays. -1 stands for none.
template <int Affines>
struct StepPlaces {
  std::int64_t inputs[max_layer_inputs]{-1, -1, -1, -1};
  std::int64_t outputs[max_layer_outputs]{-1, -1, -1, -1};
  std::int64_t weights = -1;
  std::int64_t biases = -1;
  std::int64_t affines[Affines + 1]{};
  std::int64_t values = -1;
  std::int64_t records[3]{-1, -1, -1};
  std::int64_t state = -1;

  constexpr StepPlaces(const PlanView& plan, const Step& step, const EmbeddedExtent* places) {
    const GraphView& graph = plan.graph;
    const Node& head = graph[step.head];
    for (int i = 0; i < operand_count(graph, step); ++i) inputs[i] = plan.offset_of(operand(graph, step, i));
    for (int i = 0; i < head.outputs; ++i) outputs[i] = plan.offset_of(step.result + i);
    if (uses_state(head)) state = head.state_offset * state_word_bytes;
    const List<int> folded = affine_layers(graph, step);
    for (int i = 0; i < folded.size(); ++i) affines[Affines - 1 - i] = places[folded[i]].affines;
    if (int8_kind(graph, head) != Int8Kind::none) {
      values = places[has_float_weights(head) ? step.head : weights_owner(graph, step.head)].values;
      const Int8Layers layers = int8_layers(graph, step);
      const int ids[] = {layers.head, layers.add, layers.clip};
      for (int i = 0; i < 3; ++i) records[i] = ids[i] < 0 ? -1 : places[ids[i]].words;
    }
    if (has_float_weights(head) && head.parameters > final_biases(head)) weights = head.offset;
    if (has_float_weights(head) && final_biases(head) > 0) biases = offset_of(head, Role::bias);
  }
};

template <std::int64_t Place, class T>
CONSTSHAPE_DETAIL_INLINE T* at_place([[maybe_unused]] T* array) {
  if constexpr (Place < 0)
    return nullptr;
  else
    return array + static_cast<std::ptrdiff_t>(Place);
}

/// The values of a constant that is written out in the network's function.
template <class D, int Id>
inline constexpr auto written_out = [] {
  List<float> values;
  for (int i = 0; i < literal_count(graph_of<D>[Id]); ++i)
    values.push_back(literal_value(graph_of<D>, graph_of<D>[Id], i));
  return FrozenList<float, literal_count(graph_of<D>[Id])>(values);
}();

template <class D, int Index, class... UserLayers>
struct StepCall {
  static constexpr Step step = tight_plan_of<D>.steps[Index];
  static constexpr Node head = graph_of<D>[step.head];
  static constexpr Scratch scratch =
      head.work_bytes > 0 ? Scratch{tight_plan_of<D>.work_offset(step), head.work_bytes} : scratch_of<D, Index>;
  static constexpr int affine_count = affine_layers(graph_of<D>, step).size();
  static constexpr StepPlaces<affine_count> places{tight_plan_of<D>, step, embedded_places_of<D>.items};
  static constexpr KernelOptions options{
      .backwards = tight_plan_of<D>.walks_backwards(step),
      .scratch = scratch.bytes > 0,
      .aligned_weights = places.values % 4 == 0 && (int8_kind(graph_of<D>, head) == Int8Kind::convolution ||
                                                    int8_kind(graph_of<D>, head) == Int8Kind::recurrent),
      .biased = head.op->filters && places.biases >= 0,
      .affines = affine_count};

  template <int... A>
  CONSTSHAPE_DETAIL_INLINE static void run(const EmbeddedArrays& data, std::byte* arena, std::byte* state,
                                           BadIndex* bad, std::integer_sequence<int, A...> /*affines*/) {
    const float* const affines[] = {at_place<places.affines[A]>(data.affines)..., nullptr};
    Call io{
        {{at_place<places.inputs[0]>(arena), at_place<places.inputs[1]>(arena), at_place<places.inputs[2]>(arena),
          at_place<places.inputs[3]>(arena)},
         at_place<places.weights>(data.floats),
         at_place<places.biases>(data.floats),
         at_place<places.outputs[0]>(arena),
         at_place<places.values>(data.values),
         {at_place<places.records[0]>(data.words), at_place<places.records[1]>(data.words),
          at_place<places.records[2]>(data.words)},
         {at_place<places.outputs[1]>(arena), at_place<places.outputs[2]>(arena), at_place<places.outputs[3]>(arena)},
         at_place<places.state>(state),
         bad},
        affines,
        at_place<scratch.offset>(arena)};
    if constexpr (literal_count(head) > 0) io.weights = written_out<D, step.head>.items;
    run_kernel<KernelAt<D, Index, UserLayers...>, options>(io);
  }

  static void run(const EmbeddedArrays& data, std::byte* arena, std::byte* state) {
    run(data, arena, state, nullptr, std::make_integer_sequence<int, options.affines>{});
  }

  /// For a network that takes indices. Of the graph, only the names of the layers that do so reach the firmware.
  static void run(const EmbeddedArrays& data, std::byte* arena, std::byte* state,
                  [[maybe_unused]] IndexStatus& status) {
    if constexpr (head.op->checks_indices) {
      static constexpr Literal<static_cast<std::size_t>(head.name.count) + 1> name(graph_of<D>.name(head));
      constexpr const char* kind = head.kind;
      constexpr int line = head.where.line;
      BadIndex bad;
      run(data, arena, state, &bad, std::make_integer_sequence<int, options.affines>{});
      if (status.ok() && bad.layer != 0) status = IndexStatus(bad, kind, name.view(), line);
    } else {
      run(data, arena, state);
    }
  }
};

/// Only an engine that has state has anything mutable, and so must lie in RAM.
template <std::size_t Size>
struct State {
  alignas(state_word_bytes) mutable std::byte bytes[Size]{};
};
template <>
struct State<0> {
  static constexpr std::byte* bytes = nullptr;
};

/// The steps are called through a table, so the stack holds one of them at a time.
template <class D, class... UserLayers, int... Index, class... StatusIfAny>
void run_steps([[maybe_unused]] const EmbeddedArrays& data, [[maybe_unused]] std::byte* arena,
               [[maybe_unused]] std::byte* state, std::integer_sequence<int, Index...> /*steps*/,
               StatusIfAny&... status) {
  using Run = void (*)(const EmbeddedArrays&, std::byte*, std::byte*, StatusIfAny&...);
  static constexpr Run steps[] = {&StepCall<D, Index, UserLayers...>::run..., nullptr};
  for (const Run* step = steps; *step != nullptr; ++step) (*step)(data, arena, state, status...);
}

}  // namespace constshape::micro::detail
