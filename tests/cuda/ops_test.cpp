// What the frameworks answered for single operations.

#include "conformance/more_ops/exact.hpp"
#include "conformance/more_ops/not_a_number.hpp"
#include "conformance/more_ops/sequences.hpp"
#include "conformance/ops/caffe.hpp"
#include "conformance/ops/match.hpp"
#include "conformance/ops/onnxruntime.hpp"
#include "conformance/ops/pytorch.hpp"
#include "conformance/ops/tensorflow.hpp"
#include "cuda/support.hpp"
#include "engine/indexing.hpp"
#include "engine/long_sums.hpp"
#include "engine/own_layers.hpp"

#include <type_traits>

namespace {

/// Gives the float result, once the fp16 one has been found close to it.
template <class Net>
class InBothPrecisions {
 public:
  explicit InBothPrecisions(const cs::Weights<Net>& weights) : weights_(&weights) {}

  template <class Input, class Output>
    requires(Net::macs > 0)
  void run(const Input& input, Output& output) {
    Output in_fp16;
    test::OnDevice<Net>(*weights_).run(input, output);
    test::OnDevice<Net, cs::cuda::Fp16>(*weights_).run(input, in_fp16);
    CHECK(test::relative_error(in_fp16.values, output.values) < 1e-2);
  }

  /// With no convolution or dense layer, Fp16 changes no kernel.
  template <class... Tensors>
    requires(Net::macs == 0)
  void run(Tensors&... tensors) {
    test::OnDevice<Net>(*weights_).run(tensors...);
  }

 private:
  const cs::Weights<Net>* weights_;
};

}  // namespace

TEST_CASE("each operation gives the framework's values") {
  const conformance::MatchesOn<InBothPrecisions> matches;
  conformance::caffe_ops(matches);
  conformance::onnxruntime_ops(matches);
  conformance::pytorch_ops(matches);
  conformance::tensorflow_ops(matches);
}

TEST_CASE("each layer treats NaN as its policy's framework does") {
  const conformance::MatchesOn<test::OnDevice> matches;
  conformance::not_a_number_ops(matches);
}

TEST_CASE("comparisons, selections, integers and the rarer functions give PyTorch's values") {
  const conformance::MatchesOn<test::OnDevice> matches;
  conformance::exact_ops(matches);
}

TEST_CASE("a user's layers have weights, state, several outputs and an int8 form") {
  test::check_weights_and_state<cs::cuda::Engine>();
  test::check_own_layers<test::OnDevice>();
}

TEST_CASE("long sums do not drift") { test::check_long_sums<test::OnDevice, 256>(1e-4); }

TEST_CASE("lookups, running sums, RMS norms and rotary embeddings give the frameworks' values") {
  const conformance::MatchesOn<test::OnDevice> matches;
  conformance::sequence_ops(matches);
  test::indexing::check_layers<test::OnDevice>();
}

TEST_CASE("an index out of range is reported by run, and after enqueue by wait") {
  using namespace test::indexing;
  test::in_every_order(check_bad_indices<cs::cuda::Engine>);

  cs::cuda::Engine<Words> engine(test::random_weights<Words>());
  cs::cuda::MappedBuffer<std::int32_t, Ids> ids;
  cs::cuda::MappedBuffer<float, Words::Output> rows;
  ids.data()[4] = 9;
  test::require_ok(engine.enqueue(ids, rows));
  CHECK(says(engine.wait(), "the index 9 at position 4 is outside 0 to 8"));
  test::require_ok(engine.wait());
}
