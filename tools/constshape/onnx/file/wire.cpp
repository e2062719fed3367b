#include <google/protobuf/descriptor.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/stubs/logging.h>
#include <google/protobuf/wire_format_lite.h>

#include "onnx/file/proto.hpp"

// NOLINTBEGIN(misc-no-recursion): the stream bounds the depth.
namespace constshape::tool::onnx {
namespace {

namespace protobuf = google::protobuf;

/// Two bytes of a file can become a message of hundreds. This adds up what the messages and strings would take, apart
/// from their data, and is false if the bytes are malformed.
bool add_overhead(protobuf::io::CodedInputStream& in, const protobuf::Descriptor& message, std::int64_t& overhead) {
  using Wire = protobuf::internal::WireFormatLite;
  constexpr std::int64_t most_overhead = std::int64_t{256} << 20;
  while (const std::uint32_t tag = in.ReadTag()) {
    const protobuf::FieldDescriptor* field = message.FindFieldByNumber(Wire::GetTagFieldNumber(tag));
    const bool delimited = Wire::GetTagWireType(tag) == Wire::WIRETYPE_LENGTH_DELIMITED;
    const protobuf::Descriptor* part = field != nullptr && delimited ? field->message_type() : nullptr;
    const bool is_data = field != nullptr && field->is_packed();
    overhead += part != nullptr ? 256 : (is_data ? 0 : 64);
    if (overhead > most_overhead) damaged("it has an absurd number of parts");
    if (Wire::GetTagWireType(tag) == Wire::WIRETYPE_START_GROUP) return false;
    if (part == nullptr) {
      if (!Wire::SkipField(&in, tag)) return false;
      continue;
    }
    int length = 0;
    if (!in.ReadVarintSizeAsInt(&length)) return false;
    const auto [limit, depth_left] = in.IncrementRecursionDepthAndPushLimit(length);
    if (depth_left < 0 || !add_overhead(in, *part, overhead) || !in.DecrementRecursionDepthAndPopLimit(limit))
      return false;
  }
  return in.ConsumedEntireMessage();
}

}  // namespace

void parse_bounded(std::string_view bytes, proto::ModelProto& model) {
  const protobuf::LogSilencer quiet;
  const auto size = static_cast<int>(bytes.size());
  protobuf::io::CodedInputStream in(reinterpret_cast<const std::uint8_t*>(bytes.data()), size);
  std::int64_t overhead = 0;
  if (!add_overhead(in, *proto::ModelProto::descriptor(), overhead) || !model.ParseFromArray(bytes.data(), size))
    throw Refusal("it is cut short, damaged, or not an ONNX model");
}

}  // namespace constshape::tool::onnx
// NOLINTEND(misc-no-recursion)
