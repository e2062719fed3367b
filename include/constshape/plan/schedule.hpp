#pragma once

// Turns a graph into steps, each one kernel call, and says which tensors share memory.

#include <constshape/graph/int8_form.hpp>
#include <constshape/graph/list.hpp>
#include <constshape/graph/node.hpp>
#include <constshape/graph/restriding.hpp>

#include <cstdint>

namespace constshape::detail {

/// The nodes from `head` to `result`, computed by one kernel.
struct Step {
  int head = 0;
  int folded = 0;     ///< The last batch norm or scale that is folded into the head's weights; else the head.
  int residual = -1;  ///< A tensor that is added, before the activation unless `activated` is set.
  int result = 0;
  int part = 0;  ///< Which input, if each has a step.
  Activation activation{};
  int activated = -1;  ///< The activation's node, if the residual is added to that.
};

/// What a back end's convolutions can do to a result.
enum class Epilogues : std::uint8_t {
  common,
  extended,  ///< Also add the residual after the activation, and in int8 look the activation up in a table.
};

/// Where a node's tensor is kept.
struct Storage {
  int block = -1;          ///< -1 if it never exists in memory.
  bool reordered = false;  ///< Declared channels-first, but kept channels-last.
  int work_block = -1;
};

/// Where an output may lie, so that it can be fed back: it is still read while the next inputs are written.
enum class Feedback : std::uint8_t {
  none,       ///< It is not an output.
  apart,      ///< On no input.
  not_below,  ///< On the one input too, unless it starts lower. So a copy from front to back is right.
};

/// Memory that is live from step `first` to step `last`. The inputs are written at step -1.
struct Lifetime {
  std::int64_t bytes = 0;
  int first = 0;
  int last = 0;
  Feedback feedback = Feedback::none;
};

constexpr int operand_count(const GraphView& graph, const Step& step) {
  return graph.nodes[step.head].op->step_per_input ? 1
                                                   : graph.nodes[step.head].inputs.count + (step.residual < 0 ? 0 : 1);
}

/// The tensors that a step reads: the head's inputs, then the residual.
constexpr int operand(const GraphView& graph, const Step& step, int index) {
  return index == graph.nodes[step.head].inputs.count ? step.residual
                                                      : source_of(graph, graph.nodes[step.head], index + step.part);
}

constexpr int activating_node(const Step& step) { return step.activated < 0 ? step.result : step.activated; }

/// The add of a step that has a residual.
constexpr int adding_node(const GraphView& graph, const Step& step) {
  const bool is_last = step.activation.kind == ActivationKind::identity || step.activated >= 0;
  return is_last ? step.result : graph.input_of(graph[step.result]);
}

class Schedule {
 public:
  List<Step> steps;
  List<Storage> storage;  ///< For each node.
  List<Lifetime> blocks;  ///< In the order of their first steps.

  /// `not_in_place`, if given, says for each step whether it must have a block of its own.
  constexpr explicit Schedule(const GraphView& graph, const bool* not_in_place = nullptr,
                              Epilogues epilogues = Epilogues::common)
      : storage(graph.size(), {}),
        graph_(graph),
        epilogues_(epilogues),
        list_(graph.size(), {}),
        tensors_(list_.begin()) {
    count_readers();
    for (int id = 0; id < graph.totals.nodes; ++id) add(id);
    find_last_reads();
    assign_blocks(not_in_place);
  }

 private:
  struct Tracked {
    int readers = 0;
    bool declared_order = false;  ///< Something sees its memory as the declared layout.
    int home = 0;                 ///< The node whose memory it is: itself, unless it is a view.
    int written = -1;             ///< By which step.
    int last_read = -1;
  };

  /// Goes backwards, so a node that no output depends on has no readers, and is dropped.
  constexpr void count_readers() {
    for (int i = 0; i < graph_.totals.outputs.count; ++i) read(graph_.output(i), true);
    for (int id = graph_.totals.nodes - 1; id >= 0; --id) {
      const Node& node = graph_.nodes[id];
      const bool exposed = node.op->declared_order;
      tensors_[id].declared_order |= exposed || node.output > 0;
      if (node.op->updates) tensors_[id].readers = 1;
      if (node.output > 0)
        tensors_[id - node.output].readers += tensors_[id].readers;
      else
        for (int i = 0; tensors_[id].readers > 0 && i < node.inputs.count; ++i)
          read(source_of(graph_, node, i), exposed);
    }
  }

  constexpr void read(int id, bool declared_order) {
    ++tensors_[id].readers;
    tensors_[id].declared_order |= declared_order;
  }

  constexpr void add(int id) {
    const Node& node = graph_.nodes[id];
    Tracked& tensor = tensors_[id];
    tensor.home = node.op->view ? tensors_[graph_.input_of(node)].home : id;
    tensor.written = tensors_[tensor.home - node.output].written;
    if (id < graph_.totals.inputs || node.op->view || node.output > 0 || tensor.readers == 0) return;
    const Fusion fusion = node.op->elementwise ? node.op->fusion({graph_, node}) : Fusion{};
    if (fusion.kind != Fusion::Kind::none && (fuse(id, 0, fusion) || (node.inputs.count == 2 && fuse(id, 1, fusion))))
      return;
    for (int part = 0; part < (node.op->step_per_input ? node.inputs.count : 1); ++part)
      steps.push_back({id, id, -1, id, part, fusion.activation});
    tensor.written = steps.size() - 1;
  }

  /// Joins a node to the step that makes one of its inputs: weights first, then a residual, then an activation.
  constexpr bool fuse(int id, int index, const Fusion& fusion) {
    const Node& node = graph_.nodes[id];
    const int input = graph_.edges[node.inputs.first + index];
    if (tensors_[input].written < 0 || tensors_[input].readers != 1) return false;
    Step& step = steps[tensors_[input].written];
    const Node& head = graph_.nodes[step.head];
    const bool activated = step.activation.kind != ActivationKind::identity;
    const bool extended = epilogues_ == Epilogues::extended && head.op->takes_residual;
    if (step.result != input || (activated && (fusion.kind != Fusion::Kind::residual || !extended))) return false;
    // An int8 activation other than a clip is a table.
    if (node.element != Element::float32 &&
        (node.element != Element::int8 || (fusion.kind != Fusion::Kind::residual && !fusion.activation.clips() &&
                                           (fusion.kind != Fusion::Kind::activation || !extended))))
      return false;
    if (fusion.kind == Fusion::Kind::activation && head.op->takes_activation)
      step.activation = fusion.activation;
    else if (fusion.kind == Fusion::Kind::affine && head.op->takes_affine && step.residual < 0 &&
             node.axes == head.axes)
      step.folded = id;
    else if (fusion.kind == Fusion::Kind::residual && head.op->takes_residual && step.residual < 0 &&
             is_ready(graph_.input_of(node, 1 - index), tensors_[input].written))
      step.residual = graph_.input_of(node, 1 - index);
    else
      return false;
    step.activated = activated ? input : -1;
    step.result = id;
    tensors_[id].written = tensors_[input].written;
    return true;
  }

  constexpr bool is_ready(int id, int step) const { return !graph_[id].op->repeats && tensors_[id].written < step; }

  constexpr void find_last_reads() {
    for (int s = 0, count = steps.size(); s < count; ++s)
      for (int i = operand_count(graph_, steps[s]) - 1; i >= 0; --i)
        tensors_[tensors_[operand(graph_, steps[s], i)].home].last_read = s;
    for (int i = 0; i < graph_.totals.outputs.count; ++i)
      tensors_[tensors_[graph_.output(i)].home].last_read = steps.size();
  }

  constexpr void assign_blocks(const bool* not_in_place) {
    for (int id = 0; id < graph_.totals.inputs; ++id) new_block(id, -1);
    for (int s = 0, count = steps.size(); s < count; ++s) {
      const Step& step = steps[s];
      if (step.part > 0) continue;
      storage[step.result].reordered =
          !tensors_[step.result].declared_order && is_channels_first(graph_.nodes[step.result].shape.layout());
      const int reused = not_in_place != nullptr && not_in_place[s] ? -1 : overwritable(step, s);
      if (reused >= 0)
        blocks[storage[step.result].block = storage[tensors_[reused].home].block].last =
            tensors_[step.result].last_read;
      else
        new_block(step.result, s);
      for (int i = 1; i < graph_.nodes[step.head].outputs; ++i) new_block(step.head + i, s);
      if (const std::int64_t work = graph_.nodes[step.head].work_bytes; work > 0)
        storage[step.head].work_block = blocks.push_back({work, s, s});
    }
    for (int id = 0; id < graph_.totals.nodes; ++id)
      if (tensors_[id].home != id) storage[id] = storage[tensors_[id].home];
    for (int i = 0; i < graph_.totals.outputs.count; ++i)
      if (const int block = storage[graph_.output(i)].block; block >= graph_.totals.inputs)
        blocks[block].feedback = feedback();
  }

  /// Keeping apart would double the arena of a network that turns one tensor into another of its size.
  constexpr Feedback feedback() const {
    const bool transforms = graph_.totals.inputs == 1 && graph_.totals.outputs.count == 1 &&
                            bytes_of(graph_.nodes[graph_.output(0)]) == bytes_of(graph_.nodes[0]);
    return transforms ? Feedback::not_below : Feedback::apart;
  }

  constexpr void new_block(int id, int step) {
    storage[id].block = blocks.size();
    blocks.push_back({bytes_of(graph_.nodes[id]), step, tensors_[id].last_read < step ? step : tensors_[id].last_read});
  }

  /// An operand that dies here, and of which each element is read before the same element is written. Else -1.
  constexpr int overwritable(const Step& step, int s) const {
    const Node& head = graph_.nodes[step.head];
    if (step.residual >= 0)
      return tensors_[step.residual].home != tensors_[graph_.input_of(head)].home &&
                     can_overwrite(step.residual, step, s)
                 ? step.residual
                 : -1;
    if (head.op->in_place)
      for (int i = 0; i < head.inputs.count; ++i)
        if (can_overwrite(operand(graph_, step, i), step, s)) return operand(graph_, step, i);
    return -1;
  }

  constexpr bool can_overwrite(int id, const Step& step, int s) const {
    if (tensors_[step.result].last_read == steps.size() && storage[tensors_[id].home].block < graph_.totals.inputs &&
        feedback() == Feedback::apart)
      return false;
    return tensors_[tensors_[id].home].last_read == s && storage[id].reordered == storage[step.result].reordered &&
           graph_.nodes[id].shape == graph_.nodes[step.result].shape &&
           graph_.nodes[id].element == graph_.nodes[step.result].element;
  }

  GraphView graph_;
  Epilogues epilogues_;
  List<Tracked> list_;
  Tracked* tensors_;  ///< Indexing a pointer costs no constexpr step.
};

}  // namespace constshape::detail
