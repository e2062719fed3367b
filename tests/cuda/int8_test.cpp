#include "cuda/support.hpp"
#include "int8/recorded.hpp"
#include "int8/recurrent_networks.hpp"

TEST_CASE("int8 layers give TensorFlow Lite's elements") { test::int8::check_recordings<test::OnDevice>(); }

TEST_CASE("an engine gives the scales of its ports, and refuses bad ones") {
  using Net = test::int8::Curves;
  const cs::SavedTensors file = test::int8::fixture("curves");
  cs::Weights<Net> weights = test::int8::Recording{file, "0/"}.weights<Net>();
  const cs::cuda::Engine<Net> engine(weights);
  CHECK(engine.input_quantization() == weights.input_quantization());
  CHECK(engine.output_quantization<2>() == weights.quantization<"finer">());

  weights.set_quantization<"finer">({-1, 0});
  const cs::cuda::Engine<Net> refused(weights);
  CHECK(refused.status().message() == R"(quantize "finer": its scale is -1, and must be finite and above 0)");
}

TEST_CASE("int8 recurrent layers give the reference's elements") {
  test::in_every_order([] { test::check_against_reference<cs::cuda::Engine, test::cells::EachCell<true>>(0); });
}
