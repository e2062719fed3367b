#include "readers/tflite/int8.hpp"

#include "readers/tflite/decode.hpp"

namespace constshape::tool::tflite {
namespace {

constexpr const char* convert_to_int8 =
    "Convert the model with TFLITE_BUILTINS_INT8, and with int8, uint8 or float32 inputs and outputs";

/// Its inputs and its outputs.
std::vector<const FileTensor*> tensors_of(const Subgraph& graph, const Operator& op) {
  std::vector<const FileTensor*> all;
  for (const auto* list : {&op.inputs, &op.outputs})
    for (const std::size_t index : *list)
      if (index != none) all.push_back(&graph.tensors[index]);
  return all;
}

/// One for the tensor, or one for each channel. `title` names the tensor.
std::vector<Quantization> quantizations(const FileTensor& tensor, const std::string& title,
                                        FileType type = FileType::INT8) {
  if (tensor.type() != type)
    throw Refusal(title + " is " + type_name(tensor.type()) + ", where only " + type_name(type) + " is supported. " +
                  convert_to_int8);
  const std::int64_t lowest = type == FileType::UINT8 ? 0 : INT8_MIN;
  if (!tensor.is_quantised()) throw Refusal(title + " has no scale");
  const schema::Quantisation& scheme = *tensor.table->quantisation();
  if (scheme.other_scheme() != 0) throw Refusal(title + " is not quantised by tensor or by channel");
  std::vector<Quantization> all;
  for (std::uint32_t i = 0; i < scheme.scale()->size(); ++i) {
    const float scale = scheme.scale()->Get(i);
    const std::int64_t zero_point = zero_point_of(tensor, i);
    if (!is_scale(scale))
      throw Refusal("a scale of " + title + " is " + real_text(double{scale}) + ", and must be finite and above 0");
    if (zero_point < lowest || zero_point > lowest + UINT8_MAX)
      throw Refusal("the zero point of " + title + " is " + std::to_string(zero_point) + ", and must be from " +
                    std::to_string(lowest) + " to " + std::to_string(lowest + UINT8_MAX));
    all.push_back({scale, static_cast<std::int32_t>(zero_point - lowest + INT8_MIN)});
  }
  return all;
}

}  // namespace

std::optional<std::string> foreign_scheme(const Subgraph& graph, const Operator& op) {
  const bool converts = op.code == Code::QUANTIZE || op.code == Code::DEQUANTIZE;
  for (const FileTensor* tensor : tensors_of(graph, op))
    if (tensor->varies && tensor->is_quantised() && tensor->type() != FileType::INT8 &&
        (!converts || tensor->type() != FileType::UINT8))
      return "its activations are quantised to " + type_name(tensor->type()) + ", and only INT8 is supported. " +
             convert_to_int8;
  return std::nullopt;
}

Quantization quantization_of(const FileTensor& tensor, FileType type) {
  const std::string title = "the tensor " + quote(tensor.name);
  const std::vector<Quantization> all = quantizations(tensor, title, type);
  if (all.size() > 1) throw Refusal(title + " has a scale for each channel, which only a kernel may have");
  return all[0];
}

Tensor as_int8(Tensor constant, std::vector<Quantization> scales) {
  return constant->graph->constant({Type::quantized, constant->extents, constant->array().elements, std::move(scales)});
}

Tensor int8_kernel(Call& call, std::size_t axis) {
  const Tensor kernel = call.known(1, "kernel");
  const FileTensor& tensor = call.tensor(1);
  const std::vector<Quantization> scales = quantizations(tensor, "its kernel");
  if (scales.size() > 1 && (std::cmp_not_equal(tensor.table->quantisation()->axis(), axis) ||
                            std::ssize(scales) != kernel->extent(static_cast<int>(axis))))
    throw Refusal("its kernel has neither one scale nor one for each filter");
  for (const Quantization filter : scales)
    if (filter.zero_point != 0)
      throw Refusal("the zero point of its kernel is " + std::to_string(filter.zero_point) + ", and must be 0");
  return as_int8(kernel, scales);
}

Tensor int8_bias(Call& call, std::size_t input) {
  const FileTensor& tensor = call.tensor(input);
  if (tensor.type() != FileType::INT32 || !tensor.is_constant)
    throw Refusal("its bias is not a constant of INT32, as that of an int8 layer must be");
  // TFLite takes the elements as they are, whatever scale the file gives them.
  return call.graph.constant(stored_elements(tensor));
}

void check_scale_is_kept(const Call& call) {
  const Quantization output = quantization_of(call.output());
  for (const FileTensor* tensor : tensors_of(call.file, call.op)) {
    if (tensor->type() == FileType::INT32 || tensor->type() == FileType::INT64) continue;
    if (const Quantization other = quantization_of(*tensor); other != output)
      throw Refusal("it cannot rescale, but " + quote(tensor->name) + " has " + quantization_text(other) +
                    ", and its output has " + quantization_text(output));
  }
}

void check_scale_is(const Call& call, Quantization prescribed) {
  if (!call.op.is_quantised) return;
  if (const Quantization output = quantization_of(call.output()); output != prescribed)
    throw Refusal("its output has " + quantization_text(output) + ", and must have " + quantization_text(prescribed));
}

}  // namespace constshape::tool::tflite
