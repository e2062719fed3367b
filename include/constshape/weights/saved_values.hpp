#pragma once

// Between a saved tensor and the elements that a network takes and gives.

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <constshape/diagnostics/printable.hpp>
#include <constshape/weights/failure.hpp>
#include <constshape/weights/saved_tensor.hpp>
#include <constshape/weights/status.hpp>

namespace constshape {
namespace detail {

/// Rounds to the nearest, and a tie to the even one.
inline std::uint16_t to_f16(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  const std::uint32_t sign = bits >> 16 & 0x8000U;
  const int exponent = static_cast<int>(bits >> 23 & 0xFFU) - 127;
  if (exponent > 15) return static_cast<std::uint16_t>(sign | ((bits & 0x7FFFFFFFU) > 0x7F800000U ? 0x7E00U : 0x7C00U));
  if (exponent < -25) return static_cast<std::uint16_t>(sign);
  // The leading 1 of the significand adds one to the exponent, and so does a carry out of the rounding.
  const std::uint32_t significand = (bits & 0x7FFFFFU) | 0x800000U;
  const int dropped = exponent < -14 ? -1 - exponent : 13;
  const std::uint32_t rounded = (significand + (1U << (dropped - 1)) - 1 + (significand >> dropped & 1U)) >> dropped;
  return static_cast<std::uint16_t>(sign |
                                    (rounded + (exponent < -14 ? 0 : static_cast<std::uint32_t>(exponent + 14) << 10)));
}

/// An integer type as a value, so that a conversion is not compiled for each pair of them.
struct IntegerType {
  std::size_t bytes;
  std::int64_t lowest;
  std::uint64_t highest;

  template <std::integral T>
  static constexpr IntegerType of() {
    return {sizeof(T), std::numeric_limits<T>::min(), std::numeric_limits<T>::max()};
  }

  /// The one that safetensors spells so, if any.
  static std::optional<IntegerType> named(std::string_view type) {
    constexpr std::pair<std::string_view, IntegerType> all[] = {
        {"I8", of<std::int8_t>()},    {"I16", of<std::int16_t>()},  {"I32", of<std::int32_t>()},
        {"I64", of<std::int64_t>()},  {"U8", of<std::uint8_t>()},   {"U16", of<std::uint16_t>()},
        {"U32", of<std::uint32_t>()}, {"U64", of<std::uint64_t>()}, {"BOOL", of<bool>()}};
    for (const auto& [name, integer] : all)
      if (name == type) return integer;
    return std::nullopt;
  }

  /// Reads one that is little-endian, and extends it to 64 bits.
  std::uint64_t load(const std::byte* from) const {
    std::uint64_t bits = lowest < 0 && from[bytes - 1] >= std::byte{0x80} ? UINT64_MAX : 0;
    for (std::size_t i = bytes; i-- > 0;) bits = bits << 8 | std::to_integer<std::uint64_t>(from[i]);
    return bits;
  }

  /// Whether this can hold a value of the type `from`, which has been extended to 64 bits.
  Status check_fit(std::uint64_t bits, const IntegerType& from, std::size_t index) const {
    const auto as_signed = static_cast<std::int64_t>(bits);
    const bool negative = from.lowest < 0 && as_signed < 0;
    if (negative ? as_signed >= lowest : bits <= highest) return {};
    return failure({"holds ", negative ? MessagePiece(as_signed) : MessagePiece(bits), " at index ", index,
                    ", which does not fit in ", highest == 1 ? "a bool" : compose({8 * bytes, " bits"})});
  }
};

template <class T, class Encode>
std::vector<std::byte> encode_each(const std::vector<T>& values, const Encode& encode) {
  using Bits = decltype(encode(T{}));
  std::vector<std::byte> bytes(values.size() * sizeof(Bits));
  std::byte* next = bytes.data();
  for (const T value : values) {
    const Bits bits = encode(value);
    if constexpr (std::endian::native == std::endian::little)
      std::memcpy(next, &bits, sizeof bits);
    else
      for (std::size_t i = 0; i < sizeof bits; ++i) next[i] = static_cast<std::byte>(bits >> 8 * i);
    next += sizeof bits;
  }
  return bytes;
}

inline std::vector<std::byte> f32_bytes(const std::vector<float>& values) {
  return encode_each(values, [](float value) { return std::bit_cast<std::uint32_t>(value); });
}

inline Status replace_bytes(SavedTensor& tensor, std::size_t count, std::vector<std::byte> bytes) {
  if (checked_size(tensor.shape, 1) != count)
    return failure({"is ", shape_text(tensor.shape), ", and is given ", count, " values"});
  tensor.bytes = std::move(bytes);
  return {};
}

}  // namespace detail

// A failure of one of these leaves its destination as it was, and its message reads on from the tensor's name.

inline Status to_values(const SavedTensor& tensor, std::vector<float>& values) { return to_floats(tensor, values); }

/// Replaces `values` with those of a tensor of any integer type or of BOOL, if each of them fits. `T` may be bool.
template <std::integral T>
Status to_values(const SavedTensor& tensor, std::vector<T>& values) {
  const auto saved = detail::IntegerType::named(tensor.type);
  if (!saved) return detail::failure({"holds ", detail::printable_name(tensor.type), " values, not integers"});
  if (Status status = detail::check_byte_count(tensor, static_cast<int>(saved->bytes)); !status) return status;
  std::vector<T> read(tensor.bytes.size() / saved->bytes);
  for (std::size_t i = 0; i < read.size(); ++i) {
    const std::uint64_t bits = saved->load(&tensor.bytes[i * saved->bytes]);
    if (Status status = detail::IntegerType::of<T>().check_fit(bits, *saved, i); !status) return status;
    read[i] = static_cast<T>(bits);
  }
  values = std::move(read);
  return {};
}

/// Gives a tensor its bytes, in the type and shape that it already has: F32, F64, or F16, to which values are rounded.
inline Status from_values(const std::vector<float>& values, SavedTensor& tensor) {
  if (tensor.type == "F32") return detail::replace_bytes(tensor, values.size(), detail::f32_bytes(values));
  if (tensor.type == "F16")
    return detail::replace_bytes(tensor, values.size(), detail::encode_each(values, detail::to_f16));
  if (tensor.type != "F64")
    return detail::failure({"has the type ", detail::printable_name(tensor.type), "; set it to F32, F16 or F64"});
  const auto widen = [](float value) { return std::bit_cast<std::uint64_t>(double{value}); };
  return detail::replace_bytes(tensor, values.size(), detail::encode_each(values, widen));
}

/// The same for any integer type that each value fits, or BOOL.
template <std::integral T>
Status from_values(const std::vector<T>& values, SavedTensor& tensor) {
  const auto saved = detail::IntegerType::named(tensor.type);
  if (!saved)
    return detail::failure({"has the type ", detail::printable_name(tensor.type), ", which is not an integer"});
  std::vector<std::byte> bytes(values.size() * saved->bytes);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto bits = static_cast<std::uint64_t>(+values[i]);
    if (Status status = saved->check_fit(bits, detail::IntegerType::of<T>(), i); !status) return status;
    for (std::size_t k = 0; k < saved->bytes; ++k) bytes[i * saved->bytes + k] = static_cast<std::byte>(bits >> 8 * k);
  }
  return detail::replace_bytes(tensor, values.size(), std::move(bytes));
}

}  // namespace constshape
