// Fourier transforms, and the constants of an audio front end.

#include <cmath>
#include <numbers>

#include "ir/fourier.hpp"
#include "readers/onnx/operators/operators.hpp"

namespace constshape::tool::onnx {
namespace {

Tensor signal_of(Call& call) {
  const Tensor x = call.input(0);
  if (x->rank() < 2 || (x->extent(-1) != 1 && x->extent(-1) != 2))
    fault(x, "its last axis must hold a real value or the two parts of a complex one, and its input is " +
                 text_of(x->extents));
  return x;
}

Tensor forward_transform(Call& call, Tensor x, int axis, std::int64_t length, bool one_sided) {
  if (!one_sided) return dft(x, axis, length, false, call.name);
  if (x->extent(-1) != 1) throw Refusal("it is one-sided, and its input is complex");
  return rfft(complex_part(x, 0), axis, length, call.name);
}

Tensor dft_op(Call& call) {
  const bool inverse = call.flag("inverse");
  const bool one_sided = call.flag("onesided");
  const std::int64_t named_axis =
      call.node.opset < 20 ? call.integer("axis", 1) : (call.has(2) ? call.number(2, "axis").integer : -2);
  const Tensor x = signal_of(call);
  const int axis = x->position(named_axis);
  if (axis == x->rank() - 1) throw Refusal("its axis is the last, which holds the parts of a complex value");
  const std::int64_t whole = inverse && one_sided ? 2 * (x->extent(axis) - 1) : x->extent(axis);
  const std::int64_t length = call.has(1) ? call.number(1, "dft_length").integer : whole;
  if (length < 1) throw Refusal("its length must be at least 1");
  if (!inverse) return forward_transform(call, x, axis, length, one_sided);
  if (!one_sided) return dft(x, axis, length, true, call.name);
  const Tensor y = inverse_rfft(x, axis, length, call.name);
  return reshape(y, chained(y->extents, {1}));
}

Tensor stft_op(Call& call) {
  const bool one_sided = call.flag("onesided", true);
  const std::int64_t step = call.number(1, "frame_step").integer;
  // PyTorch's exporters leave out the last axis of a real signal.
  const Tensor given = call.input(0);
  const Tensor x = given->rank() == 2 ? reshape(given, chained(given->extents, {1})) : signal_of(call);
  if (x->rank() != 3) fault(x, "it needs a signal of three axes");
  const std::int64_t usual = call.has(2) ? call.input(2)->size() : x->extent(1);
  const std::int64_t length = call.has(3) ? call.number(3, "frame_length").integer : usual;
  if (call.has(2) && call.input(2)->extents != Extents{length})
    throw Refusal("its window is " + text_of(call.input(2)->extents) + ", and its frames have " +
                  std::to_string(length) + " samples");
  Tensors parts;
  for (int part = 0; part < x->extent(2); ++part) {
    const Tensor frames = make(Frame{length, step}, {complex_part(x, part)});
    parts.push_back(call.has(2) ? frames * call.input(2) : frames);
  }
  return forward_transform(call, stack(parts, -1), 2, length, one_sided);
}

Type output_type(Call& call) {
  const Type type = type_numbered(call.integer("output_datatype", 1));
  if (!is_real(type)) throw Refusal("its output is of " + name_of(type) + ", and only floats are supported");
  return type;
}

/// first - second * cos t + third * cos 2t
Tensor cosine_window(Call& call, double first, double second, double third = 0) {
  const Type type = output_type(call);
  const bool periodic = call.flag("periodic", true);
  const std::int64_t size = call.number(0, "size").integer;
  if (size < (periodic ? 1 : 2)) throw Refusal("its size is " + std::to_string(size));
  const double turn = 2 * std::numbers::pi / static_cast<double>(periodic ? size : size - 1);
  return call.graph.constant(call.graph.budget.derive(type, {size}, {}, [=](std::int64_t n) {
    const double t = turn * static_cast<double>(n);
    return held_as(type, first - second * std::cos(t) + third * std::cos(2 * t));
  }));
}

Tensor hamming_window_op(Call& call) {
  if (call.node.opset < 29) return cosine_window(call, 25.0 / 46, 21.0 / 46);
  return cosine_window(call, double{call.real("alpha", 0.54F)}, double{call.real("beta", 0.46F)});
}

/// Unlike any framework's, its corners lie on whole bins, and its last filter ends short of the upper edge.
Tensor mel_weight_matrix_op(Call& call) {
  const Type type = output_type(call);
  const std::int64_t bands = call.number(0, "num_mel_bins").integer;
  const std::int64_t length = call.number(1, "dft_length").integer;
  const double rate = call.number(2, "sample_rate").real;
  const double low = call.number(3, "lower_edge_hertz").real;
  const double high = call.number(4, "upper_edge_hertz").real;
  const bool in_range = bands > 0 && length > 0 && low >= 0 && low < high && high <= rate / 2;
  if (!in_range) throw Refusal("it needs a band, and edges that rise within 0 and half of the sample rate");

  const auto mel = [](double hertz) { return 2595 * std::log10(1 + hertz / 700); };
  const double spacing = (mel(high) - mel(low)) / (static_cast<double>(bands) + 2);
  const auto corner = [=, lowest = mel(low)](std::int64_t i) {
    const double hertz = 700 * (std::pow(10, (lowest + static_cast<double>(i) * spacing) / 2595) - 1);
    return std::floor((static_cast<double>(length) + 1) * hertz / rate);
  };
  return call.graph.constant(call.graph.budget.derive(type, {length / 2 + 1, bands}, {}, [=](std::int64_t i) {
    const std::int64_t row = i / bands;
    const auto bin = static_cast<double>(row);
    const double peak = corner(i % bands + 1);
    const double foot = corner(i % bands + (bin > peak ? 2 : 0));
    if (foot == peak) return Number(bin == peak ? 1.0 : 0.0);
    return held_as(type, std::max(0.0, (bin - foot) / (peak - foot)));
  }));
}

}  // namespace

Operators signals() {
  return {
      {"BlackmanWindow", [](Call& c) { return cosine_window(c, 0.42, 0.5, 0.08); }},
      {"DFT", dft_op},
      {"HammingWindow", hamming_window_op},
      {"HannWindow", [](Call& c) { return cosine_window(c, 0.5, 0.5); }},
      {"MelWeightMatrix", mel_weight_matrix_op},
      {"STFT", stft_op},
  };
}

}  // namespace constshape::tool::onnx
