#pragma once

// Between a saved tensor and the elements that a network takes and gives.

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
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

/// Calls `visit` with a value of the integer type that safetensors spells so. False if it spells none.
template <class Visit>
bool visit_integer_type(std::string_view type, const Visit& visit) {
  const auto is = [&](std::string_view name, auto example) { return type == name && (visit(example), true); };
  return is("I8", std::int8_t{}) || is("I16", std::int16_t{}) || is("I32", std::int32_t{}) ||
         is("I64", std::int64_t{}) || is("U8", std::uint8_t{}) || is("U16", std::uint16_t{}) ||
         is("U32", std::uint32_t{}) || is("U64", std::uint64_t{}) || is("BOOL", std::uint8_t{});
}

template <class To, class From>
Status check_range(From value, std::size_t index) {
  if (std::in_range<To>(value)) return {};
  return failure({"holds ", value, " at index ", index, ", which does not fit in ", 8 * sizeof(To), " bits"});
}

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

/// Replaces `values` with those of a tensor of any integer type, if each of them fits.
template <std::integral T>
Status to_values(const SavedTensor& tensor, std::vector<T>& values) {
  Status status = detail::failure({"holds ", detail::printable_name(tensor.type), " values, not integers"});
  std::vector<T> read;
  detail::visit_integer_type(tensor.type, [&]<class Saved>(Saved /*example*/) {
    status = detail::check_byte_count(tensor, sizeof(Saved));
    for (std::size_t at = 0; status && at < tensor.bytes.size(); at += sizeof(Saved)) {
      const auto value = static_cast<Saved>(detail::load_little_endian<std::make_unsigned_t<Saved>>(&tensor.bytes[at]));
      status = detail::check_range<T>(value, read.size());
      read.push_back(static_cast<T>(value));
    }
  });
  if (status) values = std::move(read);
  return status;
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

/// The same for any integer type that each value fits.
template <std::integral T>
Status from_values(const std::vector<T>& values, SavedTensor& tensor) {
  Status status = detail::failure({"has the type ", detail::printable_name(tensor.type), ", which is not an integer"});
  detail::visit_integer_type(tensor.type, [&]<class Saved>(Saved /*example*/) {
    status = {};
    for (std::size_t i = 0; status && i < values.size(); ++i) status = detail::check_range<Saved>(values[i], i);
    const auto bits = [](T value) { return static_cast<std::make_unsigned_t<Saved>>(value); };
    if (status) status = detail::replace_bytes(tensor, values.size(), detail::encode_each(values, bits));
  });
  return status;
}

}  // namespace constshape
