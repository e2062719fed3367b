#pragma once

#include <onnx_schema.pb.h>

#include <string>
#include <string_view>

#include "readers/onnx/file/document.hpp"
#include "readers/onnx/file/external.hpp"

namespace constshape::tool::onnx {

template <class T>
using Repeated = google::protobuf::RepeatedPtrField<T>;

inline constexpr std::int64_t newest_opset = 29;

[[noreturn]] inline void damaged(const std::string& cause) { throw Refusal("the model is damaged: " + cause); }

/// Refuses bytes that are no model, or that would take far more memory to parse than any model does.
void parse_bounded(std::string_view bytes, proto::ModelProto& model);

bool is_standard(const std::string& domain);
/// The opset of ONNX's own operators. Refuses one whose meanings are not known here.
std::int64_t opset_in(const Repeated<proto::OperatorSetIdProto>& imports, std::int64_t otherwise);
/// A node calls the function that has its key.
std::string key_of(const proto::FunctionProto& function);
std::string key_of(const proto::NodeProto& call);
std::string modules_of(const proto::NodeProto& node);
/// Gives a slot its type and its extents, unless it has them.
void declare(const proto::ValueInfoProto& info, Slot& slot);

/// The constant points into `tensor` or `files`. Refuses a tensor whose data does not fit its shape.
Array decode(const proto::TensorProto& tensor, ExternalFiles& files);

}  // namespace constshape::tool::onnx
