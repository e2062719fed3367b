#pragma once

#include <constshape/shape/element.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace constshape::tool::ir {

/// The type of a tensor's elements. Up to `float6e3m2` the numbers are those of ONNX, which has the most types.
enum class Type : std::uint8_t {
  unknown,
  float32,
  uint8,
  int8,
  uint16,
  int16,
  int32,
  int64,
  string,
  boolean,
  float16,
  float64,
  uint32,
  uint64,
  complex64,
  complex128,
  bfloat16,
  float8e4m3fn,
  float8e4m3fnuz,
  float8e5m2,
  float8e5m2fnuz,
  uint4,
  int4,
  float4e2m1,
  float8e8m0,
  uint2,
  int2,
  float6e2m3,
  float6e3m2,
  quantized,  ///< Real numbers, held in int8 with a scale and a zero point.
  sequence,
};

enum class Kind : std::uint8_t { unsupported, real, signed_integer, unsigned_integer, boolean, quantized };

struct TypeFacts {
  std::string_view name;
  Kind kind = Kind::unsupported;
  int bits = 0;
  std::optional<Element> element{};  ///< What a network holds it in, if it can.
  std::string_view saved_as{};       ///< Its type in an npy file.
};

/// Indexed by Type.
inline constexpr TypeFacts type_facts[] = {
    {"an unknown type"},
    {"float32", Kind::real, 32, Element::float32, "F32"},
    {"uint8", Kind::unsigned_integer, 8, Element::uint8, "U8"},
    {"int8", Kind::signed_integer, 8, Element::int8, "I8"},
    {"uint16", Kind::unsigned_integer, 16},
    {"int16", Kind::signed_integer, 16, Element::int16, "I16"},
    {"int32", Kind::signed_integer, 32, Element::int32, "I32"},
    {"int64", Kind::signed_integer, 64, Element::int32, "I64"},
    {"string"},
    {"bool", Kind::boolean, 8, Element::boolean, "BOOL"},
    {"float16", Kind::real, 16, Element::float32, "F16"},
    {"float64", Kind::real, 64, Element::float32, "F64"},
    {"uint32", Kind::unsigned_integer, 32},
    {"uint64", Kind::unsigned_integer, 64},
    {"complex64"},
    {"complex128"},
    {"bfloat16", Kind::real, 16, Element::float32, "F32"},
    {"float8e4m3fn"},
    {"float8e4m3fnuz"},
    {"float8e5m2"},
    {"float8e5m2fnuz"},
    {"uint4", Kind::unsigned_integer, 4},
    {"int4", Kind::signed_integer, 4},
    {"float4e2m1"},
    {"float8e8m0"},
    {"uint2", Kind::unsigned_integer, 2},
    {"int2", Kind::signed_integer, 2},
    {"float6e2m3"},
    {"float6e3m2"},
    {"quantised int8", Kind::quantized, 8, Element::int8, "I8"},
    {"sequence type"},
};

constexpr const TypeFacts& facts_of(Type type) { return type_facts[static_cast<int>(type)]; }
inline std::string name_of(Type type) { return std::string(facts_of(type).name); }

constexpr bool is_supported(Type type) { return facts_of(type).kind != Kind::unsupported; }
constexpr bool is_real(Type type) { return facts_of(type).kind == Kind::real; }
constexpr bool is_signed(Type type) { return facts_of(type).kind == Kind::signed_integer; }
constexpr bool is_integer(Type type) { return is_signed(type) || facts_of(type).kind == Kind::unsigned_integer; }
/// An integer or a bool.
constexpr bool is_whole(Type type) { return is_integer(type) || type == Type::boolean; }

}  // namespace constshape::tool::ir
