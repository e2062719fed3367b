#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

#include "onnx/file/proto.hpp"

namespace constshape::tool::onnx {
namespace {

static_assert(std::endian::native == std::endian::little, "ONNX's raw data is little-endian.");

using Reader = std::function<double(std::int64_t)>;

double from_half(std::uint64_t bits) {
  const auto exponent = static_cast<int>((bits >> 10U) & 31U);
  const auto fraction = static_cast<double>(bits & 1023U);
  const double special = fraction == 0 ? HUGE_VAL : std::nan("");
  const double magnitude = exponent == 0 ? fraction * 0x1p-24 : std::ldexp(1024 + fraction, exponent - 25);
  return ((bits & 0x8000U) != 0 ? -1 : 1) * (exponent == 31 ? special : magnitude);
}

/// Reads elements from the words that `word(i)` gives, in which they take the low bits. Those of 4 bits come in pairs.
template <class Words>
Reader from_words(Type type, Words word) {
  if (type == Type::float16) return [word](std::int64_t i) { return from_half(word(i)); };
  if (type == Type::bfloat16)
    return [word](std::int64_t i) { return std::bit_cast<float>(static_cast<std::uint32_t>(word(i) << 16U)); };
  return [word, facts = facts_of(type)](std::int64_t i) {
    const auto spare = static_cast<unsigned>(64 - facts.bits);
    const std::uint64_t top = (facts.bits == 4 ? word(i / 2) >> (i % 2 * 4) : word(i)) << spare;
    if (facts.kind == Kind::signed_integer) return static_cast<double>(static_cast<std::int64_t>(top) >> spare);
    return facts.kind == Kind::boolean ? (top != 0 ? 1.0 : 0.0) : static_cast<double>(top >> spare);
  };
}

template <class T>
T load_at(const char* bytes, std::int64_t index, std::size_t size = sizeof(T)) {
  T value{};
  std::memcpy(&value, bytes + static_cast<std::size_t>(index) * size, size);
  return value;
}

Reader from_bytes(Type type, std::span<const char> data) {
  const char* bytes = data.data();
  if (type == Type::float32) return [bytes](std::int64_t i) { return load_at<float>(bytes, i); };
  if (type == Type::float64) return [bytes](std::int64_t i) { return load_at<double>(bytes, i); };
  const auto size = static_cast<std::size_t>((facts_of(type).bits + 7) / 8);
  return from_words(type, [bytes, size](std::int64_t i) { return load_at<std::uint64_t>(bytes, i, size); });
}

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

/// Sets `start` to where the data lies, if that is raw or of float32.
Reader reader_of(const proto::TensorProto& tensor, const Extents& extents, ExternalFiles& files, const void*& start) {
  const Type type{tensor.data_type()};
  const TypeFacts facts = facts_of(type);
  const std::int64_t count = count_of(extents);
  if (facts.kind == Kind::other) return {};
  const auto expect = [&](std::int64_t got, std::int64_t needed, const char* unit) {
    if (got != needed)
      throw Refusal("it is damaged: " + text_of(extents) + " of " + name_of(type) + " needs " + std::to_string(needed) +
                    unit + ", and it has " + std::to_string(got));
  };

  const bool external = tensor.data_location() == proto::TensorProto::EXTERNAL;
  if (external || !tensor.raw_data().empty()) {
    const std::int64_t needed = (count * facts.bits + 7) / 8;
    const std::string_view bytes =
        external ? external_bytes(tensor, static_cast<std::size_t>(needed), files) : tensor.raw_data();
    expect(std::ssize(bytes), needed, " bytes");
    start = bytes.data();  // NOLINT(bugprone-suspicious-stringview-data-usage): its size has been checked.
    return from_bytes(type, bytes);
  }
  const auto listed = [&](const auto& list) {
    expect(list.size(), facts.bits == 4 ? (count + 1) / 2 : count, " values");
    return list.data();
  };
  const auto words = [&](const auto& list) {
    return from_words(type, [data = listed(list)](std::int64_t i) { return static_cast<std::uint64_t>(data[i]); });
  };
  switch (type) {
    case Type::float32:
      start = tensor.float_data().data();
      return [data = listed(tensor.float_data())](std::int64_t i) { return data[i]; };
    case Type::float64: return [data = listed(tensor.double_data())](std::int64_t i) { return data[i]; };
    case Type::int64: return words(tensor.int64_data());
    case Type::uint32:
    case Type::uint64: return words(tensor.uint64_data());
    default: return words(tensor.int32_data());
  }
}

}  // namespace

Operand decode(const proto::TensorProto& tensor, ExternalFiles& files) {
  try {
    const Extents extents(tensor.dims().begin(), tensor.dims().end());
    const void* start = nullptr;
    Elements elements{reader_of(tensor, extents, files, start), 1, count_of(extents), tensor.name()};
    if (Type{tensor.data_type()} == Type::float32) elements.floats = start;
    return {Type{tensor.data_type()}, extents, std::make_shared<Elements>(std::move(elements))};
  } catch (const Refusal& refusal) {
    throw Refusal("tensor " + quote(tensor.name()) + ": " + refusal.what());
  }
}

}  // namespace constshape::tool::onnx
