#include "ir/array.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include "core/refusal.hpp"

namespace constshape::tool::ir {
namespace {

static_assert(std::endian::native == std::endian::little, "The elements in a model's file are little-endian.");

double from_half(std::uint64_t bits) {
  const auto exponent = static_cast<int>((bits >> 10U) & 31U);
  const auto fraction = static_cast<double>(bits & 1023U);
  const double special = fraction == 0 ? HUGE_VAL : std::nan("");
  const double magnitude = exponent == 0 ? fraction * 0x1p-24 : (1024 + fraction) * 0x1p-25 * (1U << exponent);
  return ((bits & 0x8000U) != 0 ? -1 : 1) * (exponent == 31 ? special : magnitude);
}

/// To the 11 significant bits of a float16, or the 8 of a bfloat16.
double rounded_to_16_bits(double x, bool half) {
  if (!std::isfinite(x)) return x;
  int exponent = 0;
  std::frexp(x, &exponent);
  const int last_bit = half ? std::max(exponent - 11, -24) : std::max(exponent - 8, -133);
  const double rounded = std::ldexp(std::nearbyint(std::ldexp(x, -last_bit)), last_bit);
  return std::abs(rounded) >= (half ? 0x1p16 : 0x1p128) ? rounded * HUGE_VAL : rounded;
}

void spend(std::int64_t& allowance, std::int64_t count, std::int64_t each = 1) {
  if (count > allowance / each) throw Refusal("the constants that the model works out are absurdly large");
  allowance -= count * each;
}

}  // namespace

Number::Number(double value) : real(value) {
  if (std::abs(value) < 0x1p63)
    integer = static_cast<std::int64_t>(value);
  else if (!std::isnan(value))
    integer = value > 0 ? INT64_MAX : INT64_MIN;
}

Number from_bits(Type type, std::uint64_t word) {
  switch (type) {
    case Type::float16: return from_half(word);
    case Type::bfloat16: return double{std::bit_cast<float>(static_cast<std::uint32_t>(word << 16U))};
    case Type::float32: return double{std::bit_cast<float>(static_cast<std::uint32_t>(word))};
    case Type::float64: return std::bit_cast<double>(word);
    case Type::boolean: return (word & 255U) != 0;
    default: break;
  }
  const auto spare = static_cast<unsigned>(64 - facts_of(type).bits);
  return is_signed(type) ? Number(static_cast<std::int64_t>(word << spare) >> spare) : Number(word << spare >> spare);
}

Number held_as(Type type, Number x) {
  if (type == Type::boolean) return x.real != 0;
  if (is_integer(type)) return from_bits(type, static_cast<std::uint64_t>(x.integer));
  if (type == Type::float16 || type == Type::bfloat16) return rounded_to_16_bits(x.real, type == Type::float16);
  return type == Type::float64 ? x.real : double{static_cast<float>(x.real)};
}

Number converted(Number x, Type from, Type to) {
  // By way of a double, these would be rounded twice or cut short.
  if (from == Type::int64 && to == Type::float32) return double{static_cast<float>(x.integer)};
  if (from == Type::uint64 && to == Type::float32)
    return double{static_cast<float>(static_cast<std::uint64_t>(x.integer))};
  if (is_real(from) && to == Type::uint64 && x.real >= 0x1p63 && x.real < 0x1p64)
    return static_cast<std::uint64_t>(x.real);
  return held_as(to, x);
}

Array make_array(Type type, Extents extents, Elements elements) {
  return {type, std::move(extents), std::make_shared<const Elements>(std::move(elements))};
}

Array filled(Type type, Extents extents, Number value) {
  count_of(extents);
  return make_array(type, std::move(extents), {[value](std::int64_t /*index*/) { return value; }});
}

std::int64_t bytes_needed(Type type, std::int64_t count) { return (count * facts_of(type).bits + 7) / 8; }

Elements raw_elements(Type type, std::string_view bytes, std::string name) {
  const std::int64_t bits = facts_of(type).bits;
  const auto element = [type, bytes, bits](std::int64_t i) {
    std::uint64_t word = 0;
    std::memcpy(&word, &at(bytes, i * bits / 8), static_cast<std::size_t>((bits + 7) / 8));
    return from_bits(type, word >> (i * bits % 8));
  };
  return {element, std::ssize(bytes) * 8 / bits, std::move(name),
          type == Type::float32 && !bytes.empty() ? &bytes.front() : nullptr};
}

Budget::Budget(std::size_t file_bytes) {
  const auto bytes = static_cast<std::int64_t>(std::min<std::size_t>(file_bytes, 1U << 30U));
  reads_left_ += 32 * bytes;
  kept_left_ += bytes / 2;
  invented_left_ += 64 * bytes;  // Sparse weights.
}

Array Budget::derive(Type type, Extents extents, const std::vector<Array>& sources, ElementReader element,
                     std::int64_t reads) {
  const std::int64_t size = count_of(extents);
  Elements elements{.at = std::move(element), .cost = 0};
  for (const Array& source : sources) {
    if (!source.elements->at) return make_array(type, std::move(extents), {});
    elements.cost += source.elements->cost;
    elements.in_file = std::min(size, elements.in_file + source.elements->in_file);
    if (elements.name.empty()) elements.name = source.elements->name;
  }
  elements.cost = 1 + elements.cost * std::clamp<std::int64_t>(reads, 1, reads_left_ + 1);

  // Keeping the values of a costly one stops a chain from growing deep, or doubling its work at each step.
  constexpr std::int64_t most_cost = 12;
  if (elements.cost > most_cost) {
    keep(size);
    spend(reads_left_, size, elements.cost);
    std::vector<Number> values(static_cast<std::size_t>(size));
    for (std::int64_t i = 0; Number & value : values) value = elements.at(i++);
    elements.at = [kept = std::move(values)](std::int64_t i) { return at(kept, i); };
    elements.cost = 1;
  }
  return make_array(type, std::move(extents), std::move(elements));
}

void Budget::keep(std::int64_t count) { spend(kept_left_, count); }

void Budget::read(const Array& x) { spend(reads_left_, count_of(x.extents), x.elements->cost); }

void Budget::write(const Array& x) {
  spend(invented_left_, std::max<std::int64_t>(0, count_of(x.extents) - x.elements->in_file));
}

std::vector<float> Array::floats() const {
  std::vector<float> values(static_cast<std::size_t>(count_of(extents)));
  if (elements->floats != nullptr && !values.empty())
    std::memcpy(values.data(), elements->floats, values.size() * sizeof(float));
  else
    for (std::int64_t i = 0; float& value : values) value = static_cast<float>(at(i++).real);
  return values;
}

}  // namespace constshape::tool::ir
