#include <algorithm>
#include <charconv>

#include "readers/onnx/file/proto.hpp"

namespace constshape::tool::onnx {
namespace {

std::string_view external_bytes(const proto::TensorProto& tensor, std::size_t needed, ExternalFiles& files) {
  std::string location;
  std::size_t offset = 0;
  std::size_t length = needed;
  for (const proto::StringStringEntryProto& entry : tensor.external_data()) {
    const std::string& text = entry.value();
    if (entry.key() == "location") location = text;
    if (entry.key() != "offset" && entry.key() != "length") continue;
    const auto [end, error] =
        std::from_chars(text.data(), text.data() + text.size(), entry.key() == "offset" ? offset : length);
    if (error != std::errc{} || end != text.data() + text.size())
      throw Refusal("its external data has the " + entry.key() + " " + quote(text));
  }
  if (location.empty()) throw Refusal("its external data has no location");
  const std::string_view file = files.bytes_of(location);
  if (offset > file.size() || length > file.size() - offset)
    throw Refusal("its external data " + quote(location) + " is cut short, at " + std::to_string(file.size()) +
                  " bytes");
  return file.substr(offset, length);
}

/// Elements that are listed as numbers. Those of less than a byte share one.
template <class List>
Elements listed_elements(Type type, const List& list, const std::string& name) {
  const std::int64_t bits = facts_of(type).bits;
  const std::int64_t together = std::max<std::int64_t>(8 / bits, 1);
  const auto element = [=, data = list.data()](std::int64_t i) {
    return from_bits(type, static_cast<std::uint64_t>(data[i / together]) >> (i % together * bits));
  };
  return {element, list.size() * together, name};
}

Elements elements_of(const proto::TensorProto& tensor, Type type, const Extents& extents, ExternalFiles& files) {
  const std::int64_t count = count_of(extents);
  if (!is_supported(type)) return {};
  const auto expect = [&](std::int64_t got, std::int64_t needed, const char* unit) {
    if (got != needed)
      throw Refusal("it is damaged: " + text_of(extents) + " of " + name_of(type) + " needs " + std::to_string(needed) +
                    unit + ", and it has " + std::to_string(got));
  };

  const bool external = tensor.data_location() == proto::TensorProto::EXTERNAL;
  const std::int64_t needed = bytes_needed(type, count);
  if (external || !tensor.raw_data().empty()) {
    const std::string_view bytes =
        external ? external_bytes(tensor, static_cast<std::size_t>(needed), files) : tensor.raw_data();
    expect(std::ssize(bytes), needed, " bytes");
    return raw_elements(type, bytes, tensor.name());
  }
  const auto checked = [&](const auto& list) -> const auto& {
    expect(list.size(), std::min(count, needed), " values");
    return list;
  };
  const auto reals = [&](const auto& list) {
    return raw_elements(type, {reinterpret_cast<const char*>(list.data()), static_cast<std::size_t>(needed)},
                        tensor.name());
  };
  switch (type) {
    case Type::float32: return reals(checked(tensor.float_data()));
    case Type::float64: return reals(checked(tensor.double_data()));
    case Type::int64: return listed_elements(type, checked(tensor.int64_data()), tensor.name());
    case Type::uint32:
    case Type::uint64: return listed_elements(type, checked(tensor.uint64_data()), tensor.name());
    default: return listed_elements(type, checked(tensor.int32_data()), tensor.name());
  }
}

}  // namespace

Array decode(const proto::TensorProto& tensor, ExternalFiles& files) {
  try {
    const Type type = type_numbered(tensor.data_type());
    const Extents extents(tensor.dims().begin(), tensor.dims().end());
    return make_array(type, extents, elements_of(tensor, type, extents, files));
  } catch (const Refusal& refusal) {
    throw Refusal("tensor " + quote(tensor.name()) + ": " + refusal.what());
  }
}

}  // namespace constshape::tool::onnx
