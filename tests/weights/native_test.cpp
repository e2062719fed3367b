// version_1/ is what the first release's `constshape import` wrote, with the values that Caffe gives for that model.
// Never write it again: it shows that stored files still open.

#include <constshape/io.hpp>
#include <constshape/reference.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <fstream>
#include <string>
#include <vector>

#include "io/support.hpp"
#include "version_1/network.hpp"

namespace {

namespace cs = constshape;
using io_test::check_error, io_test::ScratchFile;
using Stored = version_1::Net;

constexpr const char* stored_weights = CONSTSHAPE_SOURCE_DIR "/tests/weights/version_1/weights.safetensors";

cs::Weights<Stored> loaded() {
  cs::Weights<Stored> weights;
  const cs::LoadStatus status = cs::load_weights(weights, stored_weights);
  REQUIRE(status.message() == "");
  CHECK(status.unused.empty());
  return weights;
}

TEST_CASE("a header and weights of version 1 give Caffe's values") {
  cs::SavedTensors record;
  REQUIRE(cs::read_safetensors(CONSTSHAPE_SOURCE_DIR "/tests/weights/version_1/record.safetensors", record));
  const std::vector<float> input = io_test::floats_of(record["input0"]);
  const std::vector<float> expected = io_test::floats_of(record["output0"]);
  cs::Buffer<float, Stored::Output> output;
  cs::reference::Engine<Stored>(loaded()).run(cs::View<const float, Stored::Input>(input.data()), output);
  for (std::size_t i = 0; i < expected.size(); ++i) CHECK(output[i] / expected[i] == doctest::Approx(1).epsilon(1e-4));
}

TEST_CASE("saved weights load as they were") {
  const ScratchFile file("old");
  const cs::Weights<Stored> weights = loaded();
  REQUIRE(cs::save_weights(weights, file.path()));
  cs::Weights<Stored> again;
  REQUIRE(cs::load_weights(again, file.path()));
  CHECK(std::ranges::equal(again.values(), weights.values()));
}

TEST_CASE("a file of another version or origin is refused") {
  cs::SavedTensors tensors;
  cs::Metadata metadata;
  REQUIRE(cs::read_safetensors(stored_weights, tensors, &metadata));
  cs::Weights<Stored> weights;
  const ScratchFile file("");

  metadata["format_version"] = "1000";
  REQUIRE(cs::write_safetensors(file.path(), tensors, metadata));
  check_error(cs::load_weights(weights, file.path()), {file.path(), "version is \"1000\"", "newer release"});
  REQUIRE(cs::write_safetensors(file.path(), tensors));
  check_error(cs::load_weights(weights, file.path()), {"did not write this file", "Source::pytorch"});
  check_error(cs::load_weights(weights, stored_weights, cs::Source::onnx), {"without naming a source"});
  CHECK(std::ranges::count(weights.values(), 0.0F) == std::ssize(weights.values()));
}

TEST_CASE("a bad value in the last tensor undoes what was read before it") {
  cs::SavedTensors tensors;
  cs::Metadata metadata;
  REQUIRE(cs::read_safetensors(stored_weights, tensors, &metadata));
  std::vector<float> values = io_test::floats_of(tensors["fc.weight"]);
  values[700] = std::nanf("");
  REQUIRE(cs::from_values(values, tensors["fc.weight"]));
  const ScratchFile file("");
  REQUIRE(cs::write_safetensors(file.path(), tensors, metadata));

  for (const float before : {0.0F, -0.0F, 2.0F}) {
    cs::Weights<Stored> weights;
    std::ranges::fill(weights.values(), before);
    check_error(cs::load_weights(weights, file.path()), {"\"fc.weight\"", "not finite", "index 700"});
    CHECK(std::ranges::all_of(
        weights.values(), [&](float value) { return value == before && std::signbit(value) == std::signbit(before); }));
  }
}

TEST_CASE("a file that is cut short during a load is refused") {
  const ScratchFile file("");
  cs::SavedTensors tensors;
  cs::Metadata metadata;
  REQUIRE(cs::read_safetensors(stored_weights, tensors, &metadata));
  tensors["a_spacer"] = {"F32", {1 << 18}, std::vector<std::byte>(1 << 20)};  // Puts the rest beyond stdio's buffer.
  REQUIRE(cs::write_safetensors(file.path(), tensors, metadata));
  const auto cut_short = [&](const std::string& name) {
    std::ofstream(file.path()).close();
    return name;
  };
  cs::Weights<Stored> weights;
  check_error(cs::load_weights(weights, file.path(), cs::Source::constshape, {.rename = cut_short}),
              {file.path(), "became shorter"});
  CHECK(std::ranges::count(weights.values(), 0.0F) == std::ssize(weights.values()));
}

TEST_CASE("weights are refused by a network that flattens in the other layout, or has other sizes") {
  cs::Weights<cs::Network<version_1::network, cs::Nhwc<1, 12, 11, 3>>> channels_last;
  check_error(cs::load_weights(channels_last, stored_weights), {"flattens channels_first", "to_layout"});
  cs::Weights<cs::Network<version_1::network, cs::Nchw<1, 3, 14, 11>>> taller;
  check_error(cs::load_weights(taller, stored_weights), {"\"fc.weight\" is 180x5", "needs 210x5"});
}

}  // namespace
