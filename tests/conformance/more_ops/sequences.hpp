#pragma once

// The layers of text models, as record_sequences.py recorded them. Indices are recorded as floats.

#include "conformance/ops/declarer.hpp"

namespace conformance {

constexpr Tensor whole(Tensor x) { return cast(x, Element::int32); }

constexpr Tensor every_cumsum(Tensor x, Axis along) {
  return concat({cumsum(x, along), cumsum(x, along, {.exclusive = true}), cumsum(x, along, {.reverse = true}),
                 cumsum(x, along, {.exclusive = true, .reverse = true})},
                axis(0));
}

void sequence_ops(auto& visit) {
  const Declarer torch{visit, "more_ops/fixtures/pytorch_", Source::pytorch};
  torch("embeddings", Shape<2, 5>{}, [](Tensor x) {
    const Tensor ids = whole(x);
    return embedding("words", ids, {.entries = 11, .features = 20}) +
           embedding("places", positions_like(ids, axis(1)), {.entries = 7, .features = 20});
  });
  torch("rms_norms", Shape<2, 3, 20>{}, [](Tensor x) {
    return concat(
        {rms_norm("last", x, axis(2), {.epsilon = 0.1F}), rms_norm("both", x, {axis(1), axis(2)}, {.epsilon = 1e-6F}),
         rms_norm("bare", x, axis(2), {.epsilon = 0x1p-23F, .scale = false})},
        axis(0));
  });
  torch("llama_rotary", Inputs<Shape<2, 5, 48>, Shape<2, 5>>{}, [](Tensor x, Tensor positions) {
    return rotary(x, rotary_table(whole(positions), {.features = 16, .base = 500}),
                  {.heads = 3, .pairs = Pairs::halves});
  });

  const Declarer keras{visit, "more_ops/fixtures/keras_", Source::keras};
  keras("embedding_and_rms_norm", Shape<2, 3>{}, [](Tensor x) {
    return rms_norm("rms", embedding("words", whole(x), {.entries = 6, .features = 4}), axis(2), {.epsilon = 1e-6F});
  });

  const Declarer onnx{visit, "more_ops/fixtures/onnxruntime_", Source::onnx};
  onnx("gather", Inputs<Shape<2, 5, 12>, Shape<2, 3>>{},
       [](Tensor x, Tensor indices) { return gather(x, whole(indices), axis(1), {.from_end = true}); });
  onnx("one_hot", Shape<13>{},
       [](Tensor x) { return one_hot(whole(x), {.depth = 4, .out_of_range = OutOfRange::zeros, .from_end = true}); });
  onnx("cumsums", Shape<2, 7, 12>{}, [](Tensor x) { return every_cumsum(x, axis(1)); });
  onnx("integer_cumsums", Shape<2, 9>{},
       [](Tensor x) { return cast(every_cumsum(whole(x), axis(1)), Element::float32); });
  onnx("partial_rotary", Inputs<Shape<2, 3, 28>, Shape<2, 3, 4>, Shape<2, 3, 4>>{},
       [](Tensor x, Tensor cosines, Tensor sines) {
         return concat({rotary(x, {cosines, sines}, {.heads = 2, .pairs = Pairs::halves}),
                        rotary(x, {cosines, sines}, {.heads = 2, .pairs = Pairs::neighbours})},
                       axis(0));
       });
}

}  // namespace conformance
