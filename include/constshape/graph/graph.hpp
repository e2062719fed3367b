#pragma once

#include <constshape/diagnostics/fault.hpp>
#include <constshape/graph/list.hpp>
#include <constshape/graph/name.hpp>
#include <constshape/graph/node.hpp>
#include <constshape/graph/operator_defaults.hpp>
#include <constshape/graph/overrides.hpp>
#include <constshape/graph/tensor.hpp>
#include <constshape/shape/checked.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace constshape {

/// The most layers that a network can have. Constants, broadcasts and reshapes compute nothing, and are not counted.
inline constexpr int max_layers = 8192;

namespace detail {

/// Not constexpr: calling it ends the evaluation of a network that would exhaust the compiler.
inline void the_network_has_far_too_many_layers() {}

constexpr Fault check_port_names(const GraphView& graph) {
  for (int port = 0; port < graph.ports(); ++port) {
    const std::string_view name = graph.given_name(port);
    if (name.size() > Name::max_size)
      return make_fault(FaultKind::bad_name,
                        {"the name `", say(name, Label::value), "` has more than ",
                         say(std::int64_t{Name::max_size}, Label::limit), " characters. Shorten it."});
    for (int other = 0; other < graph.ports() && !name.empty(); ++other)
      if (other != port && graph.port_name(other) == name)
        return make_fault(FaultKind::duplicate_name,
                          {"two inputs or outputs are named `", say(name, Label::value), "`. Rename one."});
  }
  return {};
}

/// Arrays for a graph of this size, which can outlive constant evaluation.
template <Totals Size>
struct GraphArrays {
  Node nodes[static_cast<std::size_t>(Size.nodes) + 1]{};
  int edges[static_cast<std::size_t>(Size.edges) + 1]{};
  char chars[static_cast<std::size_t>(Size.chars) + 1]{};
  int words[static_cast<std::size_t>(Size.words) + 1]{};
};

/// A graph that is being traced. It keeps the first fault, and from then on each layer passes its input through.
/// Clang allows a constant evaluation about a million statements, so a layer has about 250: paths that end in no
/// fault are kept short here and in the layers.
class Graph {
 public:
  constexpr Graph() = default;
  constexpr explicit Graph(const Overrides& overrides) : overrides_(overrides) {}
  /// A graph that fits in `room` is left there.
  template <Totals Size>
  constexpr explicit Graph(GraphArrays<Size>& room)
      : nodes_(room.nodes), edges_(room.edges), chars_(room.chars), words_(room.words) {}
  Graph(const Graph&) = delete;  // Tensors point at it.
  Graph& operator=(const Graph&) = delete;
  constexpr ~Graph() = default;

  /// Null for a tensor that no layer made.
  static constexpr Graph* of(Tensor x) { return x.graph_; }
  static constexpr const Node& node_of(Tensor x) { return x.graph_ ? x.graph_->nodes_[x.id_] : no_node; }

  /// Whether what is done with `x` can no longer matter.
  static constexpr bool follows_fault(Tensor x) {
    return x.graph_ == nullptr || x.graph_->fault_.kind != FaultKind::none;
  }

  /// What a layer gives when it has no tensor to work on.
  static constexpr Tensor lost(const char* kind, SourceLine where) {
    Tensor x;
    x.lost_by_ = kind;
    x.lost_at_ = where;
    return x;
  }

  static constexpr Fault why_lost(Tensor x) {
    if (x.lost_at_.line == 0)
      return make_fault(FaultKind::no_tensor, {"a Tensor was never assigned. Give it the result of a layer first."});
    return locate(make_fault(FaultKind::no_tensor, {"it is given no tensor. Give it at least one."}), x.lost_by_, "",
                  x.lost_at_);
  }

  /// Before the first input.
  constexpr void override_with(const Overrides& overrides) { overrides_ = overrides; }

  /// All inputs come before the first layer.
  constexpr Tensor input(const ShapeValue& shape, Element element = Element::float32) {
    Node node{.op = &operator_of<InputOp>, .element = element, .shape = overrides_.applied_to_input(shape)};
    if (!is_sound(node.shape) || !count(node)) {
      record(locate(too_large(node), "input", "", {}));
      node.shape = {};
    }
    nodes_.push_back(node);
    return {this, totals_.inputs++};
  }

  /// For an input or an output. It adds no node, so it changes neither the plan nor the weights.
  constexpr Tensor named(const Name& name, Tensor x) {
    x.name_first_ = chars_.size();
    chars_.append(name.chars_, x.name_size_ = static_cast<int>(name.size_));
    return x;
  }

  /// After `set_outputs`, with the inputs and then the outputs.
  constexpr void name_ports(const Tensors& inputs, const Tensors& outputs) {
    List<int> names;
    bool any = false;
    const Tensors* const sides[] = {&inputs, &outputs};
    for (const Tensors* side : sides) {
      for (const Tensor x : *side) {
        names.push_back(x.name_first_);
        names.push_back(x.name_size_);
        any = any || x.name_size_ > 0;
      }
    }
    if (!any || fault_) return;
    totals_.port_names = {words_.size(), names.size()};
    words_.append(names.begin(), names.size());
    record(check_port_names(view()));
  }

  /// Points `update` at a state. False if that already has one.
  constexpr bool note_update(Tensor state, Node& update) {
    update.owner = state.id_;
    update.state_offset = nodes_[state.id_].state_offset;
    for (int i = awaiting_.size() - 1; i >= 0; --i)
      if (awaiting_[i] == state.id_) {
        awaiting_.remove(i);
        return true;
      }
    return false;
  }

  constexpr void set_outputs(const Tensors& tensors) {
    if (!fault_ && !awaiting_.empty()) record(never_updated(nodes_[awaiting_[0]]));
    List<int> ids;
    for (const Tensor x : tensors) {
      if (!x.graph_) record(why_lost(x));
      ids.push_back(totals_.inputs + tensors.size() > 2 ? apart_from_inputs(x.id_) : x.id_);
    }
    totals_.outputs = {edges_.size(), ids.size()};
    edges_.append(ids.begin(), ids.size());
    if (tensors.size() == 0)
      record(make_fault(FaultKind::no_tensor, {"the network returns no tensor. Return at least one."}));
  }

  constexpr const Fault& fault() const { return fault_; }

  /// The first input of the layer at fault. 0 if no layer is.
  constexpr int read_at_fault() const { return read_at_fault_; }

  /// Those that were added, and those that passed their input through after a fault.
  constexpr int layers() const { return layers_; }

  constexpr void record(const Fault& fault) {
    if (!fault_) fault_ = fault;
  }

  /// After a fault no layer changes a shape, so a loop that waits for an extent to shrink or to grow would never end.
  /// Once it is clear that one does, the answers are small and large by turns.
  constexpr std::int64_t extent_after_fault(std::int64_t extent) {
    return ++questions_after_fault_ < 500 ? extent : (questions_after_fault_ % 2 == 0 ? 1 : 1 << 14);
  }

  /// A block has read an extent.
  constexpr void note_question(Axis axis, std::int64_t answer) {
    size_was_asked_ = size_was_asked_ || (axis >= Axis::D && axis <= Axis::W);
    told_ = told_ * 0x100'0000'01b3 + static_cast<std::uint64_t>(answer);
  }
  constexpr bool size_was_asked() const { return size_was_asked_; }
  /// A hash of the extents that blocks have read. Between traces that agree in it, their own rules cannot differ.
  constexpr std::uint64_t told() const { return told_; }

  /// Says in which layer's shape rule the fault arose.
  constexpr void attribute_fault(const LayerName& name, const char* kind) {
    fault_ = locate(fault_, kind, name.view(), name.where);
  }

  /// Valid until the next layer is added.
  constexpr GraphView view() const {
    GraphView view{totals_, nodes_.begin(), edges_.begin(), chars_.begin(), words_.begin()};
    view.totals.nodes = nodes_.size();
    view.totals.edges = edges_.size();
    view.totals.chars = chars_.size();
    view.totals.words = words_.size();
    return view;
  }

 private:
  friend class Draft;

  static constexpr Node no_node{.op = &operator_of<InputOp>};
  static constexpr unsigned name_slots = max_layers;
  static constexpr int max_nodes = 4 * max_layers;
  // Totals and their terms stay below these, so no sum can wrap.
  static constexpr std::int64_t most = overflowed / 4;
  static constexpr std::int64_t most_values = smaller(max_bytes, most) / 4;

  static constexpr Fault too_large(const Node& node) {
    if (!is_sound(node.shape)) return unsound(node.shape);
    if (bytes_of(node) > max_bytes)
      return make_fault(FaultKind::overflow,
                        {"the size of ", say(node.shape), " overflows the ", say(max_bytes, Label::limit),
                         " bytes that the target can address. ", "Use a smaller tensor."});
    return make_fault(FaultKind::overflow, {"with a tensor of ", say(node.shape), ", the count of MACs, weights or ",
                                            "bytes overflows. Use a smaller tensor or layer."});
  }

  constexpr Fault never_updated(const Node& state) const {
    return locate(make_fault(FaultKind::bad_state, {"it is never updated, so it would stay 0. Call update_state."}),
                  state.kind, view().name(state), state.where);
  }

  constexpr Fault too_many_layers() const {
    const bool in_all = counted_ <= max_layers;
    return make_fault(
        FaultKind::too_many_layers,
        {"the network has more than the limit of ", say(in_all ? max_nodes : max_layers, Label::limit), " layers",
         in_all ? " with its constants, broadcasts and reshapes" : "", ". Split it into several networks."});
  }

  /// An input that is returned, as the state of a delay is, gets a copy. Else filling that input would change an
  /// output.
  constexpr int apart_from_inputs(int id) {
    if (fault_ || behind_views(view(), id) >= totals_.inputs) return id;
    Node copy{.op = &operator_of<CopyOp>,
              .element = nodes_[id].element,
              .kind = "copy",
              .inputs = {edges_.size(), 1},
              .shape = nodes_[id].shape};
    edges_.push_back(id);
    if (!count(copy)) record(too_large(copy));
    return nodes_.push_back(copy);
  }

  /// Adds a layer whose own rule holds, if the rules that all layers share hold too. Returns its id, or -1.
  constexpr int add(const LayerName& name, Node& node) {
    counted_ += node.op->repeats || node.op->view || node.op->literal ? 0 : 1;
    if ((++layers_ > 2 * max_nodes || counted_ > 2 * max_layers) && std::is_constant_evaluated())
      the_network_has_far_too_many_layers();
    if (fault_.kind != FaultKind::none) return -1;
    if (counted_ > max_layers || layers_ > max_nodes) return refuse(name, node, too_many_layers());
    if (!claim(name, node)) return -1;
    if (overrides_.layer >= 0 && nodes_.size() == overrides_.layer)
      node.shape = resized(node.shape, overrides_.output_size);
    if (!count(node)) return refuse(name, node, too_large(node));
    return nodes_.push_back(node);
  }

  /// The next tensor of the layer that ends with the node `last`. It counts as no layer.
  constexpr int add_output(const LayerName& name, int last, const ShapeValue& shape, Element element) {
    const Node& layer = nodes_[last];
    Node node{layer.op, element, layer.kind, {}, 0, 0, layer.where, layer.inputs, shape, layer.options, layer.axes};
    node.output = layer.output + 1;
    node.outputs = layer.outputs;
    if (!claim(name, node)) return -1;
    if (!count(node)) return refuse(name, node, too_large(node));

    return nodes_.push_back(node);
  }

  constexpr int refuse(const LayerName& name, const Node& node, const Fault& cause) {
    if (!fault_ && node.inputs.count > 0) read_at_fault_ = edges_[node.inputs.first];
    record(locate(cause, node.kind, name.view(), name.where));
    return -1;
  }

  /// Adds the node to the totals. False if one of them overflows.
  constexpr bool count(Node& node) {
    const std::int64_t bytes = bytes_of(node);
    if (bytes < 1 || bytes > max_bytes || bytes > most || node.macs > most || node.parameters > most_values ||
        node.state > most_values || node.statistics > most_values || !node.shape.well_formed())
      return false;
    if (!node.shares) {
      node.offset = totals_.floats;
      totals_.floats += node.weight_element == Element::float32 ? node.parameters + node.statistics : 0;
      totals_.parameters += node.parameters;
      totals_.statistics += node.statistics;
    }
    if (node.state > 0) node.state_offset = totals_.state;
    if (node.work_bytes > 0) ++totals_.work_blocks;
    if (node.op->awaits_update) awaiting_.push_back(nodes_.size());
    return (totals_.state += node.state) <= most_values && bytes_ <= most && (bytes_ += bytes) <= most &&
           (totals_.macs += node.macs) <= most && totals_.parameters + totals_.statistics <= most_values;
  }

  /// Gives the node its name, and the weights that the name stands for if it is shared.
  constexpr bool claim(const LayerName& name, Node& node) {
    if (name.size_ == 0 && node.parameters == 0 && node.statistics == 0) return true;
    if (name.size_ == 0 || name.size_ > Name::max_size) return refuse(name, node, bad_name(name)) >= 0;
    int& last = named_[name.hash_ % name_slots];
    int namesake = last;
    while (namesake != 0 && !is_named(nodes_[namesake], name)) namesake = nodes_[namesake].same_slot;
    if (namesake != 0 || name.shared_) return share(name, node, namesake);

    node.same_slot = last;
    last = nodes_.size();
    node.name = {chars_.size(), static_cast<int>(name.size_)};
    node.name_hash = name.hash_;
    chars_.append(name.chars_, node.name.count);
    return true;
  }

  constexpr bool is_named(const Node& node, const LayerName& name) const {
    return node.name_hash == name.hash_ && view().name(node) == name.view();
  }

  static constexpr Fault bad_name(const LayerName& name) {
    if (name.size_ == 0) return make_fault(FaultKind::bad_name, {"its weights are loaded by name. Give it one."});
    return make_fault(FaultKind::bad_name, {"the name has more than ", say(std::int64_t{Name::max_size}, Label::limit),
                                            " characters. Shorten it, and map it when the weights are loaded."});
  }

  /// For a name that is taken, or is said to be. `owner_id` is 0 if it is not.
  constexpr bool share(const LayerName& name, Node& node, int owner_id) {
    const Node& owner = nodes_[owner_id];
    if (owner_id == 0)
      refuse(name, node,
             make_fault(FaultKind::unknown_name, {"it shares its weights, but no earlier layer has this name. ",
                                                  "Declare that layer first, without shared."}));
    else if (!name.shared_)
      refuse(name, node,
             make_fault(FaultKind::duplicate_name,
                        {"the name is taken by the layer on line ", say(owner.where.line, Label::first_used_on_line),
                         ". Rename one (in a loop: name / index), or write shared(name) to reuse its weights."}));
    else if (owner.element != node.element)
      refuse(name, node,
             make_fault(FaultKind::bad_sharing, {"it is ", say(node.element, Label::got), ", and the layer on line ",
                                                 say(owner.where.line, Label::first_used_on_line), " is ",
                                                 say(owner.element, Label::expected), ". Give each its own name."}));
    else if (!same_weights(owner, node))
      refuse(name, node,
             make_fault(FaultKind::bad_sharing,
                        {"its ", say(node.parameters, Label::got), " parameters are not laid out like the ",
                         say(owner.parameters, Label::expected), " of the ", owner.kind, " on line ",
                         say(owner.where.line, Label::first_used_on_line),
                         ". Match their options and channels, or give each its own name."}));
    node.name = owner.name;
    node.offset = owner.offset;
    node.shares = true;
    node.owner = owner_id;
    return !fault_;
  }

  constexpr bool same_weights(const Node& a, const Node& b) const {
    bool same = a.op->id == b.op->id;
    for (int slot = 0; same && slot < a.op->role_count; ++slot) same = a.counts[slot] == b.counts[slot];
    const GraphView graph = view();
    return same && (a.parameters + a.statistics == 0 || a.op->same_weights({graph, a}, {graph, b}));
  }

  List<Node> nodes_;
  List<int> edges_;
  List<char> chars_;
  List<int> words_;
  List<int> awaiting_;       ///< The states that have no update yet.
  int named_[name_slots]{};  ///< Node ids, by hash. Node 0 is an input, so 0 is free.
  Overrides overrides_;
  Totals totals_;
  int layers_ = 0;
  int counted_ = 0;  ///< Those of them that `max_layers` limits.
  int read_at_fault_ = 0;
  int questions_after_fault_ = 0;
  bool size_was_asked_ = false;
  std::uint64_t told_ = 0;

  std::int64_t bytes_ = 0;  ///< Of all tensors, which bounds every sum that the arena planner makes.
  Fault fault_;
};

}  // namespace detail
}  // namespace constshape
