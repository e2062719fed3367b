// Frames and Fourier transforms.

#include "lower/lowering.hpp"

namespace constshape::tool::ir {
namespace {

/// With its axes in the model's order, and with their names only if the layer would take the last one for its rows.
Operand along_last_axis(Tracer& tracer, Operand x, bool is_clip) {
  x = tracer.moved(x, in_order(x.order.size()));
  const Layout layout = x.shape().layout();
  return layout == Layout::nc || (layout == Layout::nwc && !is_clip) ? x : with_numbered_axes(tracer, x);
}

Operand lower_stft(const Site& site, const Fourier& op, const Frame& frames) {
  using O = StftOptions;
  const Operand x = along_last_axis(site.tracer, site.reals(), true);
  const bool centres_window = op.taper.length < frames.length;
  const O o{op.taper.length, frames.step, op.length, op.taper.function, op.output};
  Designated text(o);
  text("length", &O::length)("step", &O::step)("fft_length", &O::fft_length)("window", &O::window)("output",
                                                                                                   &O::output);
  return site.call(
      x, {centres_window ? "cs::TorchNoCenter{}" : "cs::TfNoPadEnd{}", text.text()}, [&](const LayerName& own) {
        return centres_window ? stft(own, x.tensor, TorchNoCenter{}, o) : stft(own, x.tensor, TfNoPadEnd{}, o);
      });
}

}  // namespace

Operand lower(const Site& site, const Frame& op) {
  using O = FrameOptions;
  const Operand x = along_last_axis(site.tracer, site.operand(), true);
  const O o{op.length, op.step};
  return site.call(x, {"cs::TfNoPadEnd{}", Designated(o)("length", &O::length)("step", &O::step).text()},
                   [&](const LayerName& own) { return frame(own, x.tensor, TfNoPadEnd{}, o); });
}

Operand lower(const Site& site, const Fourier& op) {
  using O = RfftOptions;
  if (op.frames) return lower_stft(site, op, *op.frames);
  const Operand x = along_last_axis(site.tracer, site.reals(), false);
  const O o{op.length == x.extents().back() ? unset : op.length, op.output};
  return site.call(x, {Designated(o)("fft_length", &O::fft_length)("output", &O::output).text()},
                   [&](const LayerName& own) { return constshape::rfft(own, x.tensor, o); });
}

}  // namespace constshape::tool::ir
