#pragma once

// Convolutions, dense layers and pools in int8.

#include <constshape/primitives/conv.hpp>
#include <constshape/primitives/int8_map.hpp>
#include <constshape/primitives/int8_records.hpp>
#include <constshape/primitives/pool.hpp>

#include <cstdint>

namespace constshape::detail {

/// What all int8 convolutions share. `residual` is 1 if the residual is the second input of the fused add,
/// and 2 if it is the first. The activation is a clip, whose bounds are in its record, or none. With
/// extended epilogues it may be any other, whose table takes the place of that record.
struct Int8Filters : Conv {
  constexpr bool lanewise() const { return false; }

  /// Rescales a sum that has its bias, adds the residual if there is one, and clips. Each of those rounds as it would
  /// in a kernel of its own.
  template <class K>
  CONSTSHAPE_DETAIL_FORMULA static std::int8_t result(const Operands& io, int filter, std::int32_t sum,
                                                      [[maybe_unused]] std::int8_t residual) {
    constexpr auto g = K::value();
    std::int8_t x = ConvRecord{io.records.head}.result(filter, sum);
    if constexpr (g.adds_last != 0) x = activate<g.activation.kind>(x, io);
    if constexpr (g.residual == 1) x = ArithmeticRecord{io.records.add}.result<Arithmetic::add>(x, residual);
    if constexpr (g.residual == 2) x = ArithmeticRecord{io.records.add}.result<Arithmetic::add>(residual, x);
    return g.adds_last != 0 ? x : activate<g.activation.kind>(x, io);
  }

  template <ActivationKind C>
  CONSTSHAPE_DETAIL_FORMULA static std::int8_t activate(std::int8_t x, const Operands& io) {
    if constexpr (C == ActivationKind::identity || C == ActivationKind::clip)
      return clipped<C>(x, io);
    else
      return looked_up(reinterpret_cast<const std::int8_t*>(io.records.clip), x);
  }

  /// The same as `result`, from and to memory.
  template <class K>
  CONSTSHAPE_DETAIL_FORMULA static void finish(const Point& at, const Operands& io, std::int32_t sum) {
    constexpr auto g = K::value();
    const std::int8_t residual = g.residual != 0 ? io.in<std::int8_t>(1)[dot(at, g.b)] : std::int8_t{};
    io.out<std::int8_t>()[dot(at, g.out)] = result<K>(io, filter_at<K>(at), sum, residual);
  }

  template <class K>
  CONSTSHAPE_DETAIL_FORMULA static int filter_at(const Point& at) {
    constexpr int group_filters = K::value().space[inner];
    return at[loop::group] * group_filters + at[inner];
  }
};

/// A convolution or a dense layer. The kernel is [filter][tap][channel of a group].
struct Int8Conv : Int8Filters {
  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io) {
    constexpr auto g = K::value();
    constexpr int depth = g.channels;
    constexpr int stride = g.a[inner];
    const ConvRecord record{io.records.head};
    const int filter = filter_at<K>(at);
    const std::int8_t* kernel = io.int8_values + filter * g.taps() * depth;
    const auto zero_point = static_cast<std::int16_t>(record.input_zero_point());
    std::int32_t sum = record.bias(filter);
    Point first_channel = at;
    first_channel[inner] = 0;
    for_each_tap<K>(first_channel, [&](int tap, int offset) {
      const std::int8_t* in = io.in<std::int8_t>() + offset;
      // Products of 16-bit numbers are what compilers know how to vectorise.
      for (int c = 0; c < depth; ++c)
        sum += static_cast<std::int16_t>(in[c * stride] - zero_point) * kernel[tap * depth + c];
    });
    finish<K>(at, io, sum);
  }
};

/// Each output gathers the inputs that reach it.
struct Int8ConvTranspose : Int8Conv {
  template <class K, int Axis>
  CONSTSHAPE_DETAIL_FORMULA static bool reaches(const Point& at, int tap, Point& from) {
    return ConvTranspose::reaches<K, Axis>(at, tap, from);
  }
};

/// The kernel is [tap][filter]. With a multiplier of 1, there is one group and the last loop is over the channels.
/// Otherwise each channel is a group, and the last loop, along which the input's stride is 0, is over its filters.
struct Int8Depthwise : Int8Filters {
  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io) {
    constexpr int filters = K::value().filters();
    const ConvRecord record{io.records.head};
    const int filter = filter_at<K>(at);
    std::int32_t sum = record.bias(filter);
    for_each_tap<K>(at, [&](int tap, int offset) {
      sum += (io.in<std::int8_t>()[offset] - record.input_zero_point()) * io.int8_values[tap * filters + filter];
    });
    finish<K>(at, io, sum);
  }
};

struct Int8Pool : Pool {
  constexpr bool lanewise() const { return false; }

  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io) {
    constexpr Int8Pool g = K::value();
    const Reach d = reach<K, 0>(at);
    const Reach h = reach<K, 1>(at);
    const Reach w = reach<K, 2>(at);
    std::int32_t result = g.average != 0 ? 0 : INT8_MIN;
    Point from = at;
    for (int z = 0; z < d.count; ++z) {
      from[loop::depth] = d.first + z * g.windows[0].dilation;
      for (int y = 0; y < h.count; ++y) {
        from[loop::height] = h.first + y * g.windows[1].dilation;
        for (int x = 0; x < w.count; ++x) {
          from[loop::width] = w.first + x * g.windows[2].dilation;
          const std::int8_t value = io.in<std::int8_t>()[dot(from, g.a)];
          result = g.average != 0 ? result + value : greater_of<std::int32_t>(value, result);
        }
      }
    }
    if constexpr (g.average != 0) {
      const int count = d.count > 0 && h.count > 0 && w.count > 0 ? d.count * h.count * w.count : 0;
      io.out<std::int8_t>()[dot(at, g.out)] =
          PadRecord{io.records.head}.average(result, count, d.divisor * h.divisor * w.divisor);
    } else {
      io.out<std::int8_t>()[dot(at, g.out)] = static_cast<std::int8_t>(result);
    }
  }
};

}  // namespace constshape::detail
