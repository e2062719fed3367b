#pragma once

// Where Keras and PyTorch keep the weights of `multi_head_attention`. Keras gives the heads an axis of their own, and
// PyTorch packs the first three dense layers into one tensor.

#include <constshape/ops/multi_head/projection.hpp>
#include <constshape/weights/failure.hpp>
#include <constshape/weights/tensor_reader.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace constshape::detail {

/// One tensor of one of the block's dense layers.
class SavedProjection {
 public:
  SavedProjection(const LayerView& layer, Role role, Source source, TensorReader& file)
      : o_(layer.options<Op::Options>()), block_(layer.graph.name(layer.node)), source_(source), file_(file) {
    block_.remove_suffix(Op::endings[o_.part].size());
    const int along = first_of(layer.node.axes);
    const std::int64_t inputs = layer.input_shape()[along];
    const std::int64_t units = layer.node.shape[along];
    const std::vector<Form> forms =
        source == Source::keras ? in_keras(role, inputs, units) : in_pytorch(role, inputs, units);
    const auto found = std::find_if(forms.begin(), forms.end(), [&](const Form& form) { return find(form.suffix); });
    form_ = found != forms.end() ? *found : forms.front();
  }

  /// Null if the file lacks it.
  const TensorReader::Entry* entry() const { return find(form_.suffix); }

  /// Gives them in the order of a plain dense layer of that source.
  Status read(std::span<float> values) const {
    if (find(".bias_k") != nullptr)
      return Status::error(
          "it was trained with add_bias_kv, which multi_head_attention lacks. Write it with dense "
          "layers, concat bias_k and bias_v to the keys and values, and call attention");
    if (entry() == nullptr) return file_.missing(compose({block_, form_.suffix}), form_.shape);
    if (entry()->second.shape != form_.shape) return misshapen();
    std::vector<float> whole(form_.is_packed ? 3 * values.size() : values.size());
    if (Status status = file_.read_finite(*entry(), form_.shape, whole); !status) return status;
    const std::size_t first = form_.is_packed ? static_cast<std::size_t>(o_.part) * values.size() : 0;
    std::copy_n(whole.data() + first, values.size(), values.begin());
    return {};
  }

 private:
  using Op = ProjectionOp;
  using Extents = TensorReader::Extents;

  struct Form {
    std::string suffix;  ///< After the block's name.
    Extents shape;
    bool is_packed = false;
  };

  std::vector<Form> in_keras(Role role, std::int64_t inputs, std::int64_t units) const {
    constexpr const char* parts[] = {"/query", "/key", "/value", "/attention_output"};
    const std::string suffix = compose({parts[o_.part], role == Role::weight ? "/kernel" : "/bias"});
    Extents shape = o_.part == Op::output ? Extents{units} : Extents{o_.heads, units / o_.heads};
    const Extents before = o_.part == Op::output ? Extents{o_.heads, inputs / o_.heads} : Extents{inputs};
    if (role == Role::weight) shape.insert(shape.begin(), before.begin(), before.end());
    return {{suffix, shape}, {suffix + ":0", shape}};  // The second is Keras 2's.
  }

  /// Kernels are apart if the keys or the values have other features than the queries.
  std::vector<Form> in_pytorch(Role role, std::int64_t inputs, std::int64_t units) const {
    constexpr const char* kernels[] = {".q_proj_weight", ".k_proj_weight", ".v_proj_weight", ".out_proj.weight"};
    const Form apart = role == Role::weight ? Form{kernels[o_.part], {units, inputs}} : Form{".out_proj.bias", {units}};
    if (o_.part == Op::output) return {apart};
    if (role == Role::bias) return {{".in_proj_bias", {3 * units}, true}};
    return {{".in_proj_weight", {3 * units, inputs}, true}, apart};
  }

  const TensorReader::Entry* find(std::string_view suffix) const { return file_.find(compose({block_, suffix})); }

  /// The first three of Keras's kernels are inputs x heads x width, which tells the options to give.
  Status misshapen() const {
    const Extents& saved = entry()->second.shape;
    Status status = TensorReader::misshapen(*entry(), form_.shape, source_);
    if (o_.part == Op::output || saved.size() != 3 || form_.shape.size() != 3 || saved[0] != form_.shape[0])
      return status;
    return failure({status.message(), ". It was trained with ", o_.part == Op::query ? ".heads = " : ".key_heads = ",
                    saved[1], " and ", o_.part == Op::value ? ".value_width = " : ".key_width = ", saved[2]});
  }

  Op::Options o_;
  std::string_view block_;
  Source source_;
  TensorReader& file_;
  Form form_;
};

}  // namespace constshape::detail
