#pragma once

// A network's first convolution. Its few channels cannot be gathered with wide loads, so a block reads its patch of
// the image once, into shared memory, and convolves it there.

#include <constshape/cuda/kernels/device.hpp>
#include <constshape/cuda/kernels/matrices.hpp>
#include <constshape/cuda/kernels/panels.hpp>

#include <cstdint>

namespace constshape::cuda::detail {

/// A block's part of the output. Each warp has all of its pixels and 8 of its filters; each thread has 4 pixels.
struct ImageTile {
  static constexpr int height = 8;
  static constexpr int width = 16;
  static constexpr int own_pixels = height * width / warp_size;
  static constexpr int own_quads = 2;

  static constexpr int warps(const Conv& g) {
    return static_cast<int>(smaller(4, divide_up(g.filters(), 4 * own_quads)));
  }
  static constexpr int filters(const Conv& g) { return warps(g) * 4 * own_quads; }

  /// How many inputs lie under a line of outputs.
  static constexpr std::int64_t reach(const PlacedWindow& window, std::int64_t outputs) {
    return (outputs - 1) * window.stride + std::int64_t{window.kernel - 1} * window.dilation + 1;
  }
};

constexpr bool suits_few_channels(const Conv& g) {
  const bool flat = g.input[0] == 1 && g.space[loop::depth] == 1 && g.windows[0].kernel == 1 &&
                    g.windows[0].pad_before == 0 && g.space[loop::height] >= ImageTile::height / 2;
  const std::int64_t height = ImageTile::reach(g.windows[1], ImageTile::height);
  const std::int64_t width = ImageTile::reach(g.windows[2], ImageTile::width);
  if (!flat || g.space[loop::group] > 1 || g.channels > 4 || g.taps() == 1 || larger(height, width) > 128) return false;
  const std::int64_t numbers = g.channels * (height * (width + 1) + std::int64_t{g.taps()} * ImageTile::filters(g));
  return static_cast<std::size_t>(numbers) * sizeof(float) <= max_shared_bytes;
}

template <class K>
class FewChannels : public WholePanels<K, ImageTile::filters(K::value())> {
  using M = Matrices<K>;
  using Number = typename M::Number;
  using Numbers = typename M::Numbers;
  using Tile = ImageTile;
  static constexpr int height = K::value().space[loop::height];
  static constexpr int width = K::value().space[loop::width];
  static constexpr int tiles_down = divide_up(height, Tile::height);
  static constexpr int tiles_across = divide_up(width, Tile::width);

 public:
  static constexpr int threads = Tile::warps(K::value()) * warp_size;
  static constexpr int blocks = K::value().space[loop::batch] * tiles_down * tiles_across * FewChannels::panel_count;

  CONSTSHAPE_DETAIL_DEVICE static void run(const Arguments& arguments) {
    constexpr Point space = K::value().space;
    Point corner =
        point_at({{space[loop::batch], 1, tiles_down, tiles_across, 1, FewChannels::panel_count}}, block_index());
    corner[loop::height] *= Tile::height;
    corner[loop::width] *= Tile::width;
    const int panel = corner[inner];

    constexpr int threads_across = Tile::width / Tile::own_pixels;
    const int y = thread_modulo(warp_size) / threads_across;
    const int x = thread_modulo(threads_across) * Tile::own_pixels;
    const int first_quad = thread_over(warp_size) * Tile::own_quads;

    Numbers sums[Tile::own_pixels][Tile::own_quads]{};
    const auto for_each_output = [&](const auto& visit) {
      Point at = corner;
      at[loop::height] += y;
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int i = 0; i < Tile::own_pixels; ++i) {
        at[loop::width] = corner[loop::width] + x + i;
        if (at[loop::height] >= height || at[loop::width] >= width) return;
        CONSTSHAPE_DETAIL_DEVICE_UNROLL
        for (int j = 0; j < Tile::own_quads; ++j) visit(at, 4 * (panel * quads + first_quad + j), sums[i][j]);
      }
    };
    for_each_output([&](const Point& at, int column, Numbers& sum) { sum = M::addends(arguments.io, at, column); });

    auto& shared = shared_memory<Shared>();
    const Numbers* weights = FewChannels::panel_at(arguments.io, 0, panel);
    fill<M::depth * quads>([&](int i) { return weights[i]; }, [&](int i) -> Numbers& { return shared.weights[i]; });
    load_patch(arguments.io, corner, shared);
    __syncthreads();

    convolve(shared, y, x, first_quad, sums);
    for_each_output(
        [&](const Point& at, int column, Numbers& sum) { sum = M::results(arguments.io, at, column, sum); });
    for_each_output([&](const Point& at, int column, const Numbers& sum) { M::write(arguments.io, at, column, sum); });
  }

 private:
  static constexpr int channels = M::Ordinary::value().channels;
  static constexpr int quads = FewChannels::chunks_across;
  static constexpr int patch_height = Tile::reach(K::value().windows[1], Tile::height);
  static constexpr int patch_width = Tile::reach(K::value().windows[2], Tile::width);

  struct Shared {
    Numbers weights[M::depth * quads];
    Number patch[channels][patch_height][patch_width | 1];  // An odd width spreads the lines over the banks.
  };

  /// As many as fill 40 registers.
  template <int Count, class V>
  static constexpr int reads_at_once = static_cast<int>(smaller(divide_up(Count, threads), 40 / lanes_of<V>));

  /// The block does `place(i) = read(i)` for `Count` values. A thread starts many reads before it waits for any.
  template <int Count, class Read, class Place>
  CONSTSHAPE_DETAIL_DEVICE static void fill(const Read& read, const Place& place) {
    constexpr int at_once = reads_at_once<Count, decltype(read(0))>;
    for (int first = thread_index(); first < Count; first += at_once * threads) {
      decltype(read(0)) values[at_once];
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int i = 0; i < at_once; ++i) values[i] = read(first + i * threads < Count ? first + i * threads : 0);
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int i = 0; i < at_once; ++i)
        if (first + i * threads < Count) place(first + i * threads) = values[i];
    }
  }

  /// Neighbouring threads read neighbouring elements, whether the channels come first or last.
  CONSTSHAPE_DETAIL_DEVICE static Point patch_point(int index) {
    constexpr bool interleaved = K::value().a[inner] == 1;
    Point at =
        point_at({{1, interleaved ? 1 : channels, patch_height, patch_width, 1, interleaved ? channels : 1}}, index);
    if constexpr (!interleaved) at[inner] = at[1];
    return at;
  }

  CONSTSHAPE_DETAIL_DEVICE static void load_patch(const Operands& io, const Point& corner, Shared& shared) {
    const auto read = [&](int i) {
      constexpr Conv g = M::Ordinary::value();
      const Point at = patch_point(i);
      const int y = g.windows[1].position(corner[loop::height], 0) + at[loop::height];
      const int x = g.windows[2].position(corner[loop::width], 0) + at[loop::width];
      const bool inside = y >= 0 && y < g.input[1] && x >= 0 && x < g.input[2];
      const unsigned offset = wrapped_dot({{corner[loop::batch], 0, y, x, 0, at[inner]}}, g.a);
      return M::template input<Number>(io, inside, offset, at[inner]);
    };
    fill<channels * patch_height * patch_width>(read, [&](int i) -> Number& {
      const Point at = patch_point(i);
      return shared.patch[at[inner]][at[loop::height]][at[loop::width]];
    });
  }

  CONSTSHAPE_DETAIL_DEVICE static void convolve(const Shared& shared, int y, int x, int first_quad,
                                                Numbers (&sums)[Tile::own_pixels][Tile::own_quads]) {
    constexpr PlacedWindow down = K::value().windows[1];
    constexpr PlacedWindow along = K::value().windows[2];
    for (int tap_y = 0; tap_y < down.kernel; ++tap_y) {
      for (int channel = 0; channel < channels; ++channel) {
        const auto& line = shared.patch[channel][y * down.stride + tap_y * down.dilation];
        // Unrolled, so that an input that lies under several of the thread's windows is read once.
        CONSTSHAPE_DETAIL_DEVICE_UNROLL
        for (int tap_x = 0; tap_x < along.kernel; ++tap_x) {
          const int k = (tap_y * along.kernel + tap_x) * channels + channel;
          CONSTSHAPE_DETAIL_DEVICE_UNROLL
          for (int j = 0; j < Tile::own_quads; ++j) {
            const Numbers weights = shared.weights[k * quads + first_quad + j];
            CONSTSHAPE_DETAIL_DEVICE_UNROLL
            for (int i = 0; i < Tile::own_pixels; ++i)
              multiply_add(sums[i][j], line[(x + i) * along.stride + tap_x * along.dilation], weights);
          }
        }
      }
    }
  }
};

}  // namespace constshape::cuda::detail
