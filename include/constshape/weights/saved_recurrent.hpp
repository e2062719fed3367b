#pragma once

// Where Keras, PyTorch and ONNX keep the weights of `lstm`, `gru` and `rnn`.

#include <constshape/ops/recurrent/operator.hpp>
#include <constshape/weights/failure.hpp>
#include <constshape/weights/gate_order.hpp>
#include <constshape/weights/tensor_reader.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace constshape::detail {

/// One tensor of one direction of a layer.
class SavedRecurrent {
 public:
  SavedRecurrent(const LayerView& layer, Role role, Source source, TensorReader& file)
      : layer_(layer),
        o_(layer.options<Op::Options>()),
        name_(layer.graph.name(layer.node)),
        role_(role),
        source_(source),
        file_(file),
        ours_(native_shape(layer.graph, layer.node, role)) {
    name_.remove_suffix(Op::endings[o_.part].size());
    form_ = source == Source::keras ? in_keras() : (source == Source::onnx ? in_onnx() : in_pytorch());
  }

  /// Null if the file lacks it.
  const TensorReader::Entry* entry() const { return form_.entry; }

  /// Gives them in the library's order.
  Status read(std::span<float> values) const {
    if (static_cast<Source>(o_.source) != source_) return foreign_convention();
    if (!form_.obstacle.empty()) return Status::error(form_.obstacle);
    if (entry() == nullptr) return file_.missing(form_.name, form_.shape);
    if (entry()->second.shape != form_.shape) return misshapen();
    std::vector<float> whole(form_.parts * values.size());
    if (Status status = file_.read_finite(*entry(), form_.shape, whole); !status) return status;
    std::copy_n(whole.data() + form_.part * values.size(), values.size(), values.begin());
    if (is_kernel() && source_ != Source::keras)
      Arrangement{{}, {{ours_[1], 1}, {ours_[0], ours_[1]}}}.rearrange(values);
    order_gates(layer_, values);
    return {};
  }

 private:
  using Op = RecurrentOp;
  using Entry = TensorReader::Entry;
  using Extents = TensorReader::Extents;

  struct Form {
    std::string name{};  ///< The usual one.
    const Entry* entry = nullptr;
    Extents shape{};
    std::size_t part = 0;  ///< The saved tensor may hold several of ours, one after another.
    std::size_t parts = 1;
    std::string obstacle{};
  };

  bool is_kernel() const { return ours_.size() == 2; }
  Extents filters_first() const { return {ours_.rbegin(), ours_.rend()}; }
  const RoleFacts& facts() const { return Op::roles[slot_of(layer_.node, role_)]; }

  /// A module numbers its layers, and a cell does not. "stack.1" may be the second layer of the module "stack".
  Form in_pytorch() const {
    std::vector<std::string> names{compose({name_, facts().pytorch, "_l0"}), compose({name_, facts().pytorch})};
    const std::size_t dot = name_.find_last_not_of("0123456789");
    if (dot < name_.size() - 1 && name_[dot] == '.')
      names.push_back(compose({name_.substr(0, dot), facts().pytorch, "_l", name_.substr(dot + 1)}));
    Form form{.name = names[0] + (o_.part == Op::backward_half ? "_reverse" : ""), .shape = filters_first()};
    for (const std::string& name : names) {
      if (form.entry == nullptr && o_.backwards != 0) form.entry = file_.find(name + "_reverse");
      if (form.entry == nullptr && o_.part != Op::backward_half) form.entry = file_.find(name);
    }
    return form;
  }

  /// The first axis is for the directions. A row of B has the input's biases, and then the state's.
  Form in_onnx() const {
    const std::string name = compose({name_, role_ == Role::weight ? ".W" : (is_kernel() ? ".R" : ".B")});
    const std::size_t each = is_kernel() ? 1 : 2;
    Form form{name, file_.find(name), filters_first(), role_ == Op::hidden_bias ? 1U : 0U, each};
    form.shape[0] *= static_cast<std::int64_t>(each);
    form.shape.insert(form.shape.begin(), o_.part == Op::whole ? 1 : 2);
    if (o_.part != Op::whole) form.parts += each;
    if (o_.part == Op::backward_half) form.part += each;
    return form;
  }

  /// Keras may put the names of a direction's layer and of its cell after the layer's, as in
  /// "both/forward_gru/gru_cell/kernel". A GRU's two biases are the rows of one tensor.
  Form in_keras() const {
    const std::string_view way = o_.part == Op::whole ? "" : (o_.backwards != 0 ? "/backward" : "/forward");
    Form form{.name = compose({name_, way, facts().keras}), .shape = ours_};
    if (!is_kernel() && count_of(layer_.node, Op::hidden_bias) > 0) {
      form.shape.insert(form.shape.begin(), 2);
      form.part = role_ == Op::hidden_bias ? 1 : 0;
      form.parts = 2;
    }
    form.entry = file_.find(form.name);
    if (form.entry != nullptr) return form;
    const std::string plain = file_.saved_name(compose({name_, facts().keras}));
    const std::string scope = plain.substr(0, plain.rfind('/') + 1);
    const std::string ending = facts().keras;
    const std::vector<const Entry*> found = file_.find_below(scope, [&](std::string_view name) {
      return name.find(way, scope.size() - 1) != std::string_view::npos &&
             (name.ends_with(ending) || name.ends_with(ending + ":0"));
    });
    if (found.size() == 1) form.entry = found[0];
    if (found.size() > 1)
      form.obstacle = compose({"the file has both ", printable_name(found[0]->first), " and ",
                               printable_name(found[1]->first), ". For a Bidirectional, set .direction to ",
                               "Direction::both. For a stack of cells, declare each under its own path"});
    return form;
  }

  Status foreign_convention() const {
    constexpr const char* fitting[] = {
        "Give the layer KerasGates{}, or KerasResetBefore{} for reset_after=False", "Give the layer TorchGates{}",
        "No recurrent layer is read from Caffe",
        "Give the layer OnnxGates{}, or OnnxLinearBeforeReset{} for linear_before_reset"};
    return failure({"it has the gates of ", source_names[o_.source], ", and the file is from ",
                    source_names[static_cast<int>(source_)], ", which orders them in its own way. ",
                    fitting[static_cast<int>(source_)], ", or name the source that saved it"});
  }

  /// The shape of a Keras GRU's bias tells its convention.
  Status misshapen() const {
    const Extents& saved = entry()->second.shape;
    Status status = TensorReader::misshapen(*entry(), form_.shape, source_);
    const bool is_gru = o_.cell == Cell::gru || o_.cell == Cell::gru_reset_before;
    if (source_ != Source::keras || !is_gru || is_kernel() || saved.empty() || saved.back() != ours_[0]) return status;
    return failure({status.message(), ". It was trained with reset_after=",
                    saved.size() == 1 ? "False, so give it KerasResetBefore{}" : "True, so give it KerasGates{}"});
  }

  LayerView layer_;
  Op::Options o_;
  std::string_view name_;
  Role role_;
  Source source_;
  TensorReader& file_;
  Extents ours_;
  Form form_;
};

}  // namespace constshape::detail
