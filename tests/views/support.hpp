#pragma once

#include <constshape/constshape.hpp>

#include <doctest/doctest.h>

#include <cstddef>
#include <numeric>
#include <string>
#include <vector>

#include "support/last_words.hpp"

namespace cs = constshape;

namespace test {

/// Each element holds its own index, so a view's values say where it points.
template <class T = float>
std::vector<T> counting(std::size_t count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), T{0});
  return values;
}

template <class SomeView>
std::vector<float> listed(const SomeView& view) {
  std::vector<float> values(view.size());
  for (std::size_t i = 0; i < view.size(); ++i) values[i] = static_cast<float>(view[i]);
  return values;
}

template <class SomeView>
std::string refusal(const cs::ViewOrError<SomeView>& result) {
  return result ? "a view" : result.message().c_str();
}

using Floats = std::vector<float>;

}  // namespace test
