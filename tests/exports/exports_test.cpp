// What the scripts in tools/export save from real models must load, run and compare.

#include "export.hpp"
#include "models.hpp"

#include <constshape/compare.hpp>
#include <constshape/cpu.hpp>
#include <support/values.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <string>

namespace {

using exported::ChannelsFirst;
using exported::ChannelsLast;
using exported::Export;
using exported::keras_model;
using exported::Mistake;
using exported::pytorch_model;

/// Where the element at `index` of a `From` lies in a `To`.
template <class From, class To, cs::Axis... A>
std::int64_t moved(std::int64_t index) {
  return ((From::template coordinate<A>(index) * To::template stride<A>)+...);
}

template <auto Model, class Trained, class Declared>
void check_matches(const Export& saved) {
  using Net = cs::Network<Model, Declared>;
  cs::cpu::Engine<Net> engine(saved.weights<Net>());
  std::int64_t index = 0;
  for (const float value : saved.activation("input"))
    engine.input()[moved<Trained, Declared, cs::Axis::N, cs::Axis::C, cs::Axis::H, cs::Axis::W>(index++)] = value;
  engine.run();
  test::check_close({engine.output().data(), engine.output().size()}, saved.activation("logits"));

  const cs::Comparison comparison = saved.compare<Model, Declared>();
  CHECK_MESSAGE(comparison.ok(), comparison.text());
  CHECK(comparison.layers.size() == 8);
}

void check_finds(const cs::Comparison& comparison, const std::string& layer, const std::string& cure) {
  INFO(comparison.text());
  CHECK(comparison.first_difference == layer);
  CHECK(std::ranges::count(comparison.hints, cure + " in " + layer) == 1);
}

}  // namespace

TEST_CASE("a Keras export matches in both layouts") {
  const Export saved(cs::Source::keras, "keras");
  check_matches<keras_model<Mistake::none>, ChannelsLast, ChannelsLast>(saved);
  check_matches<keras_model<Mistake::none>, ChannelsLast, ChannelsFirst>(saved);
}

TEST_CASE("a PyTorch export matches in both layouts, from each type of float") {
  for (const auto& [name, type] : {std::pair{"pytorch_f32", "F32"}, {"pytorch_f16", "F16"}, {"pytorch_bf16", "BF16"}}) {
    const Export saved(cs::Source::pytorch, name);
    CHECK(saved.type_of("logits.weight") == type);
    check_matches<pytorch_model<Mistake::none>, ChannelsFirst, ChannelsFirst>(saved);
    check_matches<pytorch_model<Mistake::none>, ChannelsFirst, ChannelsLast>(saved);
  }
}

TEST_CASE("a comparison with Keras names the first wrong layer and its cure") {
  const Export saved(cs::Source::keras, "keras");
  check_finds(saved.compare<keras_model<Mistake::policy>, ChannelsLast>(), "conv", "TfSame");
  check_finds(saved.compare<keras_model<Mistake::epsilon>, ChannelsFirst>(), "norm", ".epsilon = 1e-3");
  check_finds(saved.compare<keras_model<Mistake::divisor>, ChannelsLast>(), "pool", "TfSame");
}

TEST_CASE("a comparison with PyTorch names the first wrong layer and its cure") {
  const Export saved(cs::Source::pytorch, "pytorch_f32");
  check_finds(saved.compare<pytorch_model<Mistake::policy>, ChannelsLast>(), "stem.0", "TorchDown with .pad = 1");
  check_finds(saved.compare<pytorch_model<Mistake::epsilon>, ChannelsFirst>(), "stem.1", ".epsilon = 1e-5");
  check_finds(saved.compare<pytorch_model<Mistake::divisor>, ChannelsFirst>(), "pool",
              "TorchDown with .pad = 1 and .count_include_pad = true");
}
