#pragma once

#include <google/protobuf/io/coded_stream.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

namespace constshape::tool {

/// Takes a field's number, and its bytes if it is a string, a message or a packed list.
using FieldVisitor = std::function<void(int number, std::optional<std::string_view> bytes)>;

/// Visits the fields of a protobuf message, and keeps nothing of them. False if the bytes are malformed.
inline bool for_each_field(std::string_view message, const FieldVisitor& visit) {
  enum WireType : std::uint8_t { varint = 0, fixed64 = 1, delimited = 2, fixed32 = 5 };
  google::protobuf::io::CodedInputStream stream(reinterpret_cast<const std::uint8_t*>(message.data()),
                                                static_cast<int>(message.size()));
  while (stream.CurrentPosition() < std::ssize(message)) {
    const std::uint32_t tag = stream.ReadTag();
    const std::uint32_t type = tag % 8;
    std::uint64_t size = type == fixed64 ? 8 : 4;
    const bool known =
        type == fixed64 || type == fixed32 || ((type == varint || type == delimited) && stream.ReadVarint64(&size));
    if (tag < 8 || !known || (type != varint && (size > message.size() || !stream.Skip(static_cast<int>(size)))))
      return false;
    const auto end = static_cast<std::size_t>(stream.CurrentPosition());
    visit(static_cast<int>(tag / 8),
          type == delimited ? std::optional(message.substr(end - size, size)) : std::nullopt);
  }
  return true;
}

}  // namespace constshape::tool
