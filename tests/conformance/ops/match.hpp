#pragma once

#include <constshape/io.hpp>

#include "conformance/ops/declarer.hpp"
#include "conformance/records.hpp"
#include "support/values.hpp"

#include <doctest/doctest.h>

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace conformance {

/// What a framework was given in one case, and what it answered.
class Recording {
 public:
  explicit Recording(const Case& recorded) {
    const Status status = read_safetensors(path_of(recorded.name + ".safetensors"), tensors_);
    REQUIRE_MESSAGE(status.ok(), status.message());
  }

  const SavedTensors& tensors() const { return tensors_; }

  /// The recordings name a tensor by what it is, whatever the framework.
  static SourceOptions naming() {
    return {.rename =
                [](const std::string& name) {
                  static const std::map<std::string, std::vector<std::string>> sources_names = {
                      {"weight", {"conv.0", "conv.weight", "conv/kernel", "dense.0", "dense.weight", "dense/kernel"}},
                      {"bias", {"conv.1", "conv.bias", "conv/bias", "dense.1", "dense.bias", "dense/bias"}},
                      {"gamma", {"scale.0", "norm.weight", "norm/gamma"}},
                      {"beta", {"scale.1", "norm.bias", "norm/beta"}},
                      {"mean", {"norm.0", "norm.running_mean", "norm/moving_mean"}},
                      {"variance", {"norm.1", "norm.running_var", "norm/moving_variance"}},
                      {"scale_factor", {"norm.2"}},
                      {"slope", {"prelu.0", "prelu.weight", "prelu/alpha"}}};
                  for (const auto& [recorded, names] : sources_names)
                    for (const std::string& known : names)
                      if (known == name) return recorded;
                  return name;
                },
            .allow_unused = {"expected", "input*"}};
  }

  static std::string input_name(int index) { return index == 0 ? "input" : "input" + std::to_string(index); }

  /// Every tensor but the inputs and the answer must have become a weight.
  static void check_loaded(const LoadStatus& status, int inputs) {
    REQUIRE_MESSAGE(status.ok(), status.message());
    std::vector<std::string> others{"expected"};
    for (int i = 0; i < inputs; ++i) others.push_back(input_name(i));
    CHECK(status.unused == others);
  }

  /// The tensor must have the declared shape.
  std::vector<float> values(const std::string& name, const ShapeValue& shape) const {
    const SavedTensor& tensor = tensors_.at(name);
    REQUIRE_MESSAGE(tensor.shape == std::vector<std::int64_t>(shape.extents().begin(), shape.extents().end()), name,
                    " is ", detail::shape_text(tensor.shape), ", not ", detail::shape_text(shape.extents()));
    std::vector<float> floats;
    REQUIRE(to_floats(tensor, floats).ok());
    return floats;
  }

 private:
  SavedTensors tensors_;
};

/// A visitor that runs a case on each of these engines, and checks that it gives the framework's answer.
template <template <class...> class... Engines>
struct MatchesOn {
  template <class Declared>
  void operator()(const Case& recorded, std::type_identity<Declared> /*declaration*/) const {
    using Net = typename Declared::Net;
    check<Net>(recorded, std::make_integer_sequence<int, Net::input_count>{});
  }

  template <class Net, int... I>
  static void check(const Case& recorded, std::integer_sequence<int, I...> /*inputs*/) {
    INFO(recorded.name);
    const Recording recording(recorded);
    Weights<Net> weights;
    Recording::check_loaded(load_weights(weights, recording.tensors(), recorded.source, Recording::naming()),
                            sizeof...(I));
    const std::vector<float> expected = recording.values("expected", Net::Output::value);
    int position = 0;
    (check_engine<typename Net::Output>(position++, Engines<Net>(weights), expected,
                                        test::Heap<typename Net::template InputAt<I>>{recording.values(
                                            Recording::input_name(I), Net::template InputAt<I>::value)}...),
     ...);
  }

  template <class Output>
  static void check_engine(int position, auto&& engine, std::span<const float> expected, const auto&... inputs) {
    INFO("engine ", position);
    test::Heap<Output> output;
    test::run_ok(engine, inputs..., output);
    test::check_close(output.values, expected);
  }
};

}  // namespace conformance
