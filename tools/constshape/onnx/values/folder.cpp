#include "onnx/values/folder.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

namespace constshape::tool::onnx {
namespace {

void spend(std::int64_t& allowance, std::int64_t amount) {
  if (amount > allowance) throw Refusal("the constants that the model works out are absurdly large");
  allowance -= amount;
}

/// Half precision keeps its 11 or 8 significant bits.
double rounded_as(Type type, double x) {
  if (type == Type::boolean) return x != 0 ? 1 : 0;
  if (is_integer(type)) return std::trunc(x);
  if (type == Type::float64 || !std::isfinite(x)) return x;
  if (type == Type::float32) return static_cast<float>(x);
  const bool half = type == Type::float16;
  int exponent = 0;
  std::frexp(x, &exponent);
  const int last_bit = half ? std::max(exponent - 11, -24) : exponent - 8;
  const double rounded = std::ldexp(std::nearbyint(std::ldexp(x, -last_bit)), last_bit);
  return half && std::abs(rounded) > 65504 ? rounded * HUGE_VAL : rounded;
}

}  // namespace

Extents strides_of(const Extents& extents) {
  Extents strides(extents.size(), 1);
  for (std::size_t i = extents.size(); i-- > 1;) strides[i - 1] = strides[i] * extents[i];
  return strides;
}

Operand Folder::derive(Type type, Extents extents, const std::vector<Operand>& sources,
                       std::function<double(std::int64_t)> at, std::int64_t reads) {
  const std::int64_t size = count_of(extents);
  Elements elements{[type, exact = std::move(at)](std::int64_t i) { return rounded_as(type, exact(i)); }, 0};
  for (const Operand& source : sources) {
    elements.cost += source.elements->cost;
    elements.in_file = std::min(size, elements.in_file + source.elements->in_file);
    if (elements.name.empty()) elements.name = source.elements->name;
  }
  elements.cost = 1 + std::min(detail::checked_mul(elements.cost, std::max<std::int64_t>(reads, 1)), reads_left_);

  // Keeping the values of a costly one stops a chain from growing deep, or doubling its work at each step.
  constexpr std::int64_t most_cost = 12;
  if (elements.cost > most_cost) {
    keep(size);
    spend(reads_left_, detail::checked_mul(size, elements.cost));
    std::vector<double> values(static_cast<std::size_t>(size));
    for (std::int64_t i = 0; double& value : values) value = elements.at(i++);
    elements.at = [kept = std::move(values)](std::int64_t i) { return kept[static_cast<std::size_t>(i)]; };
    elements.cost = 1;
  }
  return {type, std::move(extents), std::make_shared<Elements>(std::move(elements))};
}

Operand Folder::view(const Operand& x, const Extents& extents, std::int64_t first, const Extents& strides) {
  return derive(x.type, extents, {x}, [from = x.elements, extents, first, strides](std::int64_t index) {
    std::int64_t source = first;
    for (std::size_t i = extents.size(); i-- > 0; index /= extents[i]) source += index % extents[i] * strides[i];
    return from->at(source);
  });
}

void Folder::keep(std::int64_t count) { spend(kept_left_, count); }

void Folder::read(const Operand& x) { spend(reads_left_, detail::checked_mul(x.size(), x.elements->cost)); }

Stored Folder::weights(const Operand& x) {
  const std::int64_t size = x.size();
  spend(invented_left_, std::max<std::int64_t>(0, size - x.elements->in_file));
  return {x.extents,
          [from = x.elements, size] {
            std::vector<float> values(static_cast<std::size_t>(size));
            if (from->floats != nullptr && size > 0)
              std::memcpy(values.data(), from->floats, values.size() * sizeof(float));
            else
              for (std::int64_t i = 0; float& value : values) value = static_cast<float>(from->at(i++));
            return values;
          },
          x.elements.get()};
}

}  // namespace constshape::tool::onnx
