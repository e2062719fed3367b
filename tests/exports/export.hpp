#pragma once

#include <constshape/compare.hpp>
#include <constshape/io.hpp>

#include <doctest/doctest.h>

#include <string>
#include <vector>

namespace cs = constshape;

namespace exported {

inline cs::SavedTensors read_fixture(const std::string& name) {
  cs::SavedTensors tensors;
  const cs::Status status =
      cs::read_safetensors(CONSTSHAPE_SOURCE_DIR "/tests/exports/fixtures/" + name + ".safetensors", tensors);
  REQUIRE_MESSAGE(status.ok(), status.message());
  return tensors;
}

/// The weights and the activations that a framework saved of one model.
class Export {
 public:
  Export(cs::Source source, const std::string& name)
      : source_(source), weights_(read_fixture(name + "_weights")), activations_(read_fixture(name + "_activations")) {}

  template <class Net>
  cs::Weights<Net> weights() const {
    cs::Weights<Net> weights;
    const cs::LoadStatus status = cs::load_weights(weights, weights_, source_);
    REQUIRE_MESSAGE(status.ok(), status.message());
    CHECK(status.unused.empty());
    return weights;
  }

  template <auto Model, class Input>
  cs::Comparison compare() const {
    return cs::compare(weights<cs::Network<Model, Input>>(), activations_, source_);
  }

  std::vector<float> activation(const std::string& name) const {
    std::vector<float> values;
    REQUIRE(cs::to_floats(activations_.at(name), values).ok());
    return values;
  }

  const std::string& type_of(const std::string& weight) const { return weights_.at(weight).type; }

 private:
  cs::Source source_;
  cs::SavedTensors weights_;
  cs::SavedTensors activations_;
};

}  // namespace exported
