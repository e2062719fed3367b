#include "tflite/constant.hpp"

#include "core/refusal.hpp"
#include "tflite/decode.hpp"

namespace constshape::tool::tflite {
namespace {

void spend(std::int64_t& left, const Extents& extents) {
  if (count_of(extents) > left)
    throw Refusal("its constants, such as one of " + describe(extents) + ", are too large for a file of this size");
  left -= count_of(extents);
}

}  // namespace

// Weights can be sparse, or serve several layers, so there can be more of them than the file has bytes.
Constants::Constants(std::size_t file_size)
    : numbers_left_((1 << 22) + static_cast<std::int64_t>(file_size)),
      weights_left_((1 << 24) + 64 * static_cast<std::int64_t>(file_size)) {}

Numbers Constants::read(const Constant& x) {
  spend(numbers_left_, x.extents);
  if (!x.source) return *x.worked_out;
  check_constant(*x.source);
  return decode<double>(*x.source);
}

Stored Constants::store(const Constant& x) {
  if (x.source) check_constant(*x.source);
  spend(weights_left_, x.extents);
  return {x.extents, [x] {
            if (x.source) return decode<float>(*x.source);
            return std::vector<float>(x.worked_out->begin(), x.worked_out->end());
          }};
}

Constant Constants::make(const Extents& extents, const std::function<double(std::size_t)>& at) {
  Extents filled = extents;
  for (std::int64_t& extent : filled) {
    if (extent < 0) throw Refusal("a constant would have the shape " + describe(extents));
    extent = std::max<std::int64_t>(extent, 1);  // So that the strides of an empty one cannot overflow.
  }
  spend(numbers_left_, filled);
  Numbers values(static_cast<std::size_t>(count_of(extents)));
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = at(i);
  return {extents, nullptr, std::make_shared<const Numbers>(std::move(values))};
}

Constant Constants::walk(const Constant& x, const Extents& extents, std::int64_t first, const Extents& strides) {
  const Numbers values = read(x);
  return make(extents, [&](std::size_t index) {
    auto rest = static_cast<std::int64_t>(index);
    std::int64_t offset = first;
    for (std::size_t i = extents.size(); i-- > 0; rest /= extents[i]) offset += rest % extents[i] * strides[i];
    return values[static_cast<std::size_t>(offset)];
  });
}

Constant Constants::slice(const Constant& x, const std::vector<Span>& spans) {
  Extents extents;
  Extents strides = strides_of(x.extents);
  std::int64_t first = 0;
  for (std::size_t i = 0; i < spans.size(); ++i) {
    extents.push_back(spans[i].count);
    first += spans[i].first * strides[i];
    strides[i] *= spans[i].step;
  }
  return walk(x, extents, first, strides);
}

Constant Constants::transpose(const Constant& x, const Positions& order) {
  const Extents own = strides_of(x.extents);
  Extents extents;
  Extents strides;
  for (const int axis : order) {
    extents.push_back(x.extents[static_cast<std::size_t>(axis)]);
    strides.push_back(own[static_cast<std::size_t>(axis)]);
  }
  return walk(x, extents, 0, strides);
}

Constant Constants::broadcast(const Constant& x, const Extents& target) {
  if (x.extents == target) return x;
  const Extents own = strides_of(x.extents);
  Extents strides(target.size());
  for (std::size_t i = 1; i <= own.size(); ++i) {
    const std::int64_t extent = x.extents[own.size() - i];
    if (i > target.size() || (extent != 1 && extent != target[target.size() - i]))
      throw Refusal("a constant of " + describe(x.extents) + " does not broadcast to " + describe(target));
    if (extent != 1) strides[target.size() - i] = own[own.size() - i];
  }
  return walk(x, target, 0, strides);
}

Constant Constants::concat(const std::vector<Constant>& parts, std::size_t axis) {
  Extents extents = parts.front().extents;
  std::int64_t total = 0;
  std::vector<Numbers> values;
  for (const Constant& part : parts) {
    if (part.extents.size() == extents.size()) total += extents[axis] = part.extents[axis];
    if (part.extents != extents)
      throw Refusal("it joins constants of " + describe(parts.front().extents) + " and " + describe(part.extents));
    values.push_back(read(part));
  }
  extents[axis] = total;

  const auto rows =
      count_of(extents) == 0 ? 0 : count_of({extents.begin(), extents.begin() + static_cast<std::ptrdiff_t>(axis)});
  Numbers joined;
  for (std::int64_t row = 0; row < rows; ++row)
    for (const Numbers& part : values) {
      const std::int64_t run = std::ssize(part) / rows;
      joined.insert(joined.end(), part.begin() + row * run, part.begin() + (row + 1) * run);
    }
  return make(extents, [&](std::size_t i) { return joined[i]; });
}

Extents strides_of(const Extents& extents) {
  Extents strides(extents.size(), count_of(extents) == 0 ? 0 : 1);
  for (std::size_t i = extents.size(); i-- > 1;) strides[i - 1] = strides[i] * extents[i];
  return strides;
}

Extents common_extents(Extents a, Extents b) {
  const std::size_t rank = std::max(a.size(), b.size());
  a.insert(a.begin(), rank - a.size(), 1);
  b.insert(b.begin(), rank - b.size(), 1);
  for (std::size_t i = 0; i < rank; ++i)
    if (a[i] == 1) a[i] = b[i];
  return a;
}

}  // namespace constshape::tool::tflite
