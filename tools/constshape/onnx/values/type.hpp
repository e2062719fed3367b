#pragma once

#include <constshape/shape/element.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace constshape::tool::onnx {

/// ONNX's element types, by its numbers. A file can hold any other number too.
enum class Type : std::int32_t {  // NOLINT(performance-enum-size)
  float32 = 1,
  uint8 = 2,
  int8 = 3,
  uint16 = 4,
  int16 = 5,
  int32 = 6,
  int64 = 7,
  string = 8,
  boolean = 9,
  float16 = 10,
  float64 = 11,
  uint32 = 12,
  uint64 = 13,
  bfloat16 = 16,
  uint4 = 21,
  int4 = 22,
};

enum class Kind : std::uint8_t { other, real, signed_integer, unsigned_integer, boolean };

struct TypeFacts {
  std::string_view name{};
  Kind kind = Kind::other;
  int bits = 0;
  std::optional<Element> element{};  ///< What a network holds it in, if it can.
  std::string_view saved_as{};       ///< Its type in an npy file, where that is not the element's.
};

constexpr TypeFacts facts_of(Type type) {
  switch (type) {
    case Type::float32: return {"float32", Kind::real, 32, Element::float32};
    case Type::float16: return {"float16", Kind::real, 16, Element::float32, "F16"};
    case Type::bfloat16: return {"bfloat16", Kind::real, 16, Element::float32};
    case Type::float64: return {"float64", Kind::real, 64, Element::float32, "F64"};
    case Type::int4: return {"int4", Kind::signed_integer, 4};
    case Type::int8: return {"int8", Kind::signed_integer, 8, Element::int8};
    case Type::int16: return {"int16", Kind::signed_integer, 16, Element::int16};
    case Type::int32: return {"int32", Kind::signed_integer, 32, Element::int32};
    case Type::int64: return {"int64", Kind::signed_integer, 64, Element::int32, "I64"};
    case Type::uint4: return {"uint4", Kind::unsigned_integer, 4};
    case Type::uint8: return {"uint8", Kind::unsigned_integer, 8, Element::uint8};
    case Type::uint16: return {"uint16", Kind::unsigned_integer, 16};
    case Type::uint32: return {"uint32", Kind::unsigned_integer, 32};
    case Type::uint64: return {"uint64", Kind::unsigned_integer, 64};
    // As 0 and 1 in a float, on which arithmetic does the work of logic.
    case Type::boolean: return {"bool", Kind::boolean, 8, Element::float32, "BOOL"};
    case Type::string: return {"string"};
  }
  return {};
}

inline std::string name_of(Type type) {
  const std::string_view name = facts_of(type).name;
  return name.empty() ? "data type " + std::to_string(static_cast<int>(type)) : std::string(name);
}

constexpr bool is_real(Type type) { return facts_of(type).kind == Kind::real; }
constexpr bool is_integer(Type type) {
  return facts_of(type).kind == Kind::signed_integer || facts_of(type).kind == Kind::unsigned_integer;
}

}  // namespace constshape::tool::onnx
