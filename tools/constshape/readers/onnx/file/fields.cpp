#include "readers/onnx/file/proto.hpp"

namespace constshape::tool::onnx {
namespace {

constexpr std::int64_t oldest_opset = 7;

std::string function_key(const std::string& domain, const std::string& name, const std::string& overload) {
  return domain + '\0' + name + '\0' + overload;
}

}  // namespace

bool is_standard(const std::string& domain) { return domain.empty() || domain == "ai.onnx"; }

std::int64_t opset_in(const Repeated<proto::OperatorSetIdProto>& imports, std::int64_t otherwise) {
  for (const proto::OperatorSetIdProto& entry : imports) {
    if (!is_standard(entry.domain())) continue;
    if (entry.version() >= oldest_opset && entry.version() <= newest_opset) return entry.version();
    throw Refusal("its opset is " + std::to_string(entry.version()) + ". Export or convert it to one from " +
                  std::to_string(oldest_opset) + " to " + std::to_string(newest_opset));
  }
  return otherwise;
}

std::string key_of(const proto::FunctionProto& function) {
  return function_key(function.domain(), function.name(), function.overload());
}

std::string key_of(const proto::NodeProto& call) {
  return function_key(call.domain(), call.op_type(), call.overload());
}

std::string modules_of(const proto::NodeProto& node) {
  for (const proto::StringStringEntryProto& entry : node.metadata_props())
    if (entry.key() == "pkg.torch.onnx.name_scopes") return entry.value();
  return {};
}

void declare(const proto::ValueInfoProto& info, Slot& slot) {
  if (slot.type != Type::unknown) return;
  const proto::TypeProto::Tensor& tensor = info.type().tensor_type();
  slot.type = info.type().has_sequence_type() ? Type::sequence : type_numbered(tensor.elem_type());
  if (!tensor.has_shape()) return;
  slot.extents.emplace();
  // Some exporters write -1 or 0 for an extent that they do not know.
  for (const auto& dim : tensor.shape().dim()) slot.extents->push_back(dim.dim_value() > 0 ? dim.dim_value() : dynamic);
}

}  // namespace constshape::tool::onnx
