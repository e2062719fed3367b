#pragma once

// Lookups, running sums, RMS norms and rotary embeddings, for any engine.

#include "support/against_reference.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <vector>

namespace test::indexing {

template <class Shape>
using Integers = cs::Of<std::int32_t, Shape>;

/// Along each axis of an image that the plan would keep in another order.
constexpr cs::Tensors gathers(cs::Tensor x, cs::Tensor numbers) {
  x = cs::relu(x);
  const cs::Tensor indices = cs::fmod(numbers, 4);
  const cs::Tensor one = cs::reshape(cs::slice(indices, {{cs::axis(0), 0, 1}}), cs::ShapeValue{});
  return cs::outputs(cs::tanh(cs::gather(x, indices, cs::Axis::C, {.from_end = true})),
                     cs::gather(x, indices, cs::Axis::W, {.from_end = true}),
                     cs::gather(x, one, cs::Axis::H, {.from_end = true}),
                     cs::gather(numbers, indices, cs::axis(0), {.from_end = true}),
                     cs::one_hot(indices, {.depth = 3, .out_of_range = cs::OutOfRange::zeros}));
}

constexpr cs::Tensor picked(cs::Tensor x, cs::Tensor indices) {
  return cs::gather(x, indices, cs::axis(0), {.from_end = true});
}

constexpr cs::Tensors sums(cs::Tensor x, cs::Tensor numbers) {
  return cs::outputs(cs::relu(cs::cumsum(cs::relu(x), cs::Axis::H, {.exclusive = true})), cs::cumsum(x, cs::Axis::C),
                     cs::cumsum(x, cs::Axis::W, {.reverse = true}),
                     cs::cumsum(numbers * 16'777'216, cs::axis(0)) % 1000);
}

/// Queries and keys are parts of one dense layer's result, and the last table is part of a larger one.
constexpr cs::Tensors turned(cs::Tensor ids) {
  const cs::Tensor rows = cs::embedding("words", ids, {.entries = 128, .features = 37, .from_end = true});
  const cs::Tensor x = cs::dense("qk", cs::rms_norm("norm", rows, cs::axis(2), {.epsilon = 1e-6F}), {.units = 121});
  const auto [q, odd, k] = cs::split(x, cs::axis(2), {80, 1, 40});
  const auto table = cs::rotary_table(cs::positions_like(ids, cs::axis(1)), {.features = 40, .base = 100});
  const auto part = [](cs::Tensor t) {
    return cs::squeeze(cs::slice(t, {{cs::axis(0), 0, 1}, {cs::axis(2), 1, 5}}), cs::axis(0));
  };
  return cs::outputs(cs::rotary(q, table, {.heads = 2, .pairs = cs::Pairs::halves}),
                     cs::rotary(k, table, {.heads = 1, .pairs = cs::Pairs::halves}),
                     cs::rotary(q, table, {.heads = 2, .pairs = cs::Pairs::neighbours}),
                     cs::rotary(q, {part(table.cos), part(table.sin)}, {.heads = 4, .pairs = cs::Pairs::halves}));
}

constexpr cs::Tensor running_sum(cs::Tensor x) { return cs::cumsum(cs::abs(x) * 0 + 0.1F, cs::axis(0)); }

using Turned = cs::Network<turned, Integers<cs::Shape<2, 3>>>;

template <template <class...> class Engine>
void check_layers() {
  check_against_reference<Engine, cs::Network<gathers, cs::Nchw<2, 5, 4, 6>, Integers<cs::Shape<7>>>>();
  check_against_reference<Engine, cs::Network<sums, cs::Nchw<2, 20, 3, 4>, Integers<cs::Shape<40>>>>();
  check_against_reference<Engine, cs::Network<picked, cs::Of<std::int8_t, cs::Shape<128, 3>>, Integers<cs::Shape<7>>>>(
      0);
  check_against_reference<Engine, Turned>();
  // Added one by one in float, these would be wrong by 1.4e-4.
  check_against_reference<Engine, cs::Network<running_sum, cs::Shape<20'000>>>(1e-5);
}

using Ids = cs::Shape<2, 3>;

constexpr cs::Tensor words(cs::Tensor ids) { return cs::embedding("words", ids, {.entries = 9, .features = 20}); }

constexpr cs::Tensors three_lookups(cs::Tensor x, cs::Tensor first, cs::Tensor second, cs::Tensor third) {
  const cs::Tensor rows = cs::gather("rows", x, first, cs::axis(1), {.from_end = true});
  const cs::Tensor numbers = cs::gather(cs::cast(x, cs::Element::int32), second, cs::axis(1));
  return cs::outputs(rows, numbers, cs::one_hot("hot", third, {.depth = 2, .out_of_range = cs::OutOfRange::error}));
}

using Words = cs::Network<words, Integers<Ids>>;
using Two = Integers<cs::Shape<2>>;
using ThreeLookups = cs::Network<three_lookups, cs::Shape<2, 2>, Two, Two, Two>;

bool says(const auto& status, std::string_view words) {
  const auto& message = status.message();
  return !status.ok() && std::string_view(message).find(words) != std::string_view::npos;
}

template <template <class...> class Engine>
void check_bad_embedding() {
  const cs::Weights<Words> weights = random_weights<Words>();
  Engine<Words> engine(weights);
  Heap<Words::Output> rows;
  const Heap<Integers<Ids>> ids{{8, 0, 9, -1, INT32_MAX, INT32_MIN}};
  const auto status = engine.run(ids, rows);
  CHECK(says(status, "embedding `words` (line "));
  CHECK(says(status, "): the index 9 at position 2 is outside 0 to 8"));
  std::vector<float> expected(rows.values.size(), NAN);
  std::copy_n(weights.values().begin() + 8 * 20, 20, expected.begin());
  std::copy_n(weights.values().begin(), 20, expected.begin() + 20);
  check_close(rows.values, expected, 0);
  CHECK(says(engine.run(Heap<Integers<Ids>>{{1, 2, 3, 4, 5, -1}}, rows), "the index -1 at position 5"));
  CHECK(engine.run(Heap<Integers<Ids>>{}, rows).ok());
}

template <template <class...> class Engine>
void check_bad_indices() {
  check_bad_embedding<Engine>();

  Engine<ThreeLookups> engine(cs::Weights<ThreeLookups>{});
  const Heap<cs::Shape<2, 2>> x{{1, 2, 3, 4}};
  const Heap<Two> good{{1, 0}};
  const Heap<Two> bad{{1, -3}};
  Heap<cs::Shape<2, 2>> rows;
  Heap<Integers<cs::Shape<2, 2>>> numbers;
  Heap<cs::Shape<2, 2>> hot;
  const auto all_bad = engine.run(x, bad, bad, bad, rows, numbers, hot);
  CHECK(says(all_bad, "gather `rows`"));
  CHECK(says(all_bad, "the index -3 at position 1 is outside -2 to 1"));
  check_close(rows.values, std::vector<float>{2, NAN, 4, NAN}, 0);
  CHECK(numbers.values == std::vector<std::int32_t>{2, 0, 4, 0});
  check_close(hot.values, std::vector<float>{0, 1, NAN, NAN}, 0);
  CHECK(says(engine.run(x, good, bad, bad, rows, numbers, hot), "gather (line "));
  CHECK(says(engine.run(x, good, good, bad, rows, numbers, hot), "one_hot `hot`"));
}

}  // namespace test::indexing
