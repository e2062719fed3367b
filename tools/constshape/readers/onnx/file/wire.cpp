#include "readers/wire.hpp"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/stubs/logging.h>

#include "readers/onnx/file/proto.hpp"

// NOLINTBEGIN(misc-no-recursion): the depth is bounded.
namespace constshape::tool::onnx {
namespace {

namespace protobuf = google::protobuf;

[[noreturn]] void malformed() { throw Refusal("it is cut short, damaged, or not an ONNX model"); }

/// Two bytes of a file can become a message of hundreds. This adds up what the messages and strings would take, apart
/// from their data.
void add_overhead(std::string_view bytes, const protobuf::Descriptor& message, int depth, std::int64_t& overhead) {
  constexpr std::int64_t most_overhead = std::int64_t{256} << 20;
  const auto visit = [&](int number, std::optional<std::string_view> content) {
    const protobuf::FieldDescriptor* field = message.FindFieldByNumber(number);
    const protobuf::Descriptor* part = field != nullptr && content ? field->message_type() : nullptr;
    const bool is_data = field != nullptr && field->is_packed();
    overhead += part != nullptr ? 256 : (is_data ? 0 : 64);
    if (overhead > most_overhead) damaged("it has an absurd number of parts");
    if (part != nullptr && content) add_overhead(*content, *part, depth + 1, overhead);
  };
  if (depth > protobuf::io::CodedInputStream::GetDefaultRecursionLimit() || !for_each_field(bytes, visit)) malformed();
}

}  // namespace

void parse_bounded(std::string_view bytes, proto::ModelProto& model) {
  const protobuf::LogSilencer quiet;
  std::int64_t overhead = 0;
  add_overhead(bytes, *proto::ModelProto::descriptor(), 0, overhead);
  if (!model.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) malformed();
}

}  // namespace constshape::tool::onnx
// NOLINTEND(misc-no-recursion)
