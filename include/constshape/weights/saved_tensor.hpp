#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <constshape/weights/failure.hpp>
#include <constshape/weights/status.hpp>

namespace constshape {

/// A tensor as a framework saved it, before it is matched to a layer.
struct SavedTensor {
  std::string type;                 ///< In safetensors' spelling: "F32", "F16", "BF16", "F64", "I64", "U8"...
  std::vector<std::int64_t> shape;  ///< Outermost axis first.
  std::vector<std::byte> bytes;     ///< Row-major and little-endian.

  friend bool operator==(const SavedTensor&, const SavedTensor&) = default;
};

using SavedTensors = std::map<std::string, SavedTensor, std::less<>>;  ///< By their names in the file.

/// The free text that a safetensors file holds beside its tensors.
using Metadata = std::map<std::string, std::string, std::less<>>;

namespace detail {

/// "3x3x16x32", or "a scalar".
inline std::string shape_text(std::span<const std::int64_t> shape) {
  if (shape.empty()) return "a scalar";
  std::string text;
  for (const std::int64_t extent : shape) text += compose({text.empty() ? "" : "x", extent});
  return text;
}

inline std::vector<std::int64_t> without_ones(std::vector<std::int64_t> shape) {
  std::erase(shape, 1);
  return shape;
}

/// The product of `unit` and the extents, or nothing if an extent is negative or the product passes INT64_MAX.
/// A zero does not excuse the other extents, so the strides of an accepted shape never overflow either.
inline std::optional<std::uint64_t> checked_size(std::span<const std::int64_t> shape, std::int64_t unit) {
  std::int64_t product = unit;
  bool empty = false;
  for (const std::int64_t extent : shape) {
    if (extent < 0 || extent > std::numeric_limits<std::int64_t>::max() / product) return std::nullopt;
    empty = empty || extent == 0;
    if (extent != 0) product *= extent;
  }
  return empty ? 0 : static_cast<std::uint64_t>(product);
}

template <class Unsigned>
Unsigned load_little_endian(const std::byte* bytes) {
  Unsigned value = 0;
  for (std::size_t i = 0; i < sizeof value; ++i)
    value |= static_cast<Unsigned>(static_cast<Unsigned>(bytes[i]) << 8 * i);
  return value;
}

static_assert(std::numeric_limits<float>::is_iec559 && std::numeric_limits<double>::is_iec559,
              "constshape reads saved weights as IEEE 754 numbers, which this target's float and double are not.");

inline float from_f16(std::uint16_t bits) {
  const std::uint32_t sign = (bits & 0x8000U) << 16;
  const std::uint32_t exponent = (bits >> 10) & 0x1FU;
  const std::uint32_t fraction = bits & 0x3FFU;
  if (exponent == 0) {  // A subnormal half is a normal float, so the product is exact even under flush-to-zero.
    return std::bit_cast<float>(sign | std::bit_cast<std::uint32_t>(static_cast<float>(fraction) * 0x1p-24F));
  }
  const std::uint32_t rebiased = exponent == 0x1F ? 0xFF : exponent + (127 - 15);
  return std::bit_cast<float>(sign | rebiased << 23 | fraction << 13);
}

inline float from_bf16(std::uint16_t bits) { return std::bit_cast<float>(std::uint32_t{bits} << 16); }
inline float from_f32(std::uint32_t bits) { return std::bit_cast<float>(bits); }
inline float from_f64(std::uint64_t bits) { return static_cast<float>(std::bit_cast<double>(bits)); }

inline Status check_byte_count(const SavedTensor& tensor, std::int64_t element_size) {
  const auto size = checked_size(tensor.shape, element_size);
  if (!size) return failure({"has the shape ", shape_text(tensor.shape), ", which is negative or too large"});
  if (*size != tensor.bytes.size()) {
    return failure({"holds ", tensor.bytes.size(), " bytes, but its type and shape (", tensor.type, ", ",
                    shape_text(tensor.shape), ") need ", *size});
  }
  return {};
}

template <class Bits, float (&decode)(Bits)>
Status decode_floats(const SavedTensor& tensor, std::vector<float>& values) {
  if (Status status = check_byte_count(tensor, sizeof(Bits)); !status) return status;
  values.resize(tensor.bytes.size() / sizeof(Bits));
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = decode(load_little_endian<Bits>(&tensor.bytes[i * sizeof(Bits)]));
  }
  return {};
}

}  // namespace detail

/// Replaces `values` with the tensor's: F32, F16 and BF16 exactly, F64 rounded. Infinities and NaNs pass through.
/// A failure leaves `values` as it was, and its message reads on from the tensor's name.
inline Status to_floats(const SavedTensor& tensor, std::vector<float>& values) {
  const std::string& type = tensor.type;
  if (type == "F32") return detail::decode_floats<std::uint32_t, detail::from_f32>(tensor, values);
  if (type == "F16") return detail::decode_floats<std::uint16_t, detail::from_f16>(tensor, values);
  if (type == "BF16") return detail::decode_floats<std::uint16_t, detail::from_bf16>(tensor, values);
  if (type == "F64") return detail::decode_floats<std::uint64_t, detail::from_f64>(tensor, values);
  if (type.empty()) return Status::error("has no type; set it to F32, F16, BF16 or F64");
  if (type == "BOOL" || type.starts_with('I') || type.starts_with('U')) {
    return detail::failure({"holds ", type, " values, not floating-point ones"});
  }
  return detail::failure({"holds ", type, " values, which cannot be converted; save it as F32, F16, BF16 or F64"});
}

}  // namespace constshape
