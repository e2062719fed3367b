#pragma once

// What an engine's options, and the GPUs that it is built for, ask of its kernels.

#include <constshape/backends/cuda/options.hpp>
#include <constshape/primitives/geometry.hpp>

#include <cstddef>
#include <cstdint>

namespace constshape::cuda::detail {

using constshape::detail::TypeList;

// The host packs the weights and sizes the launches, so every GPU that a build is for must take the same kernels.
#ifdef __CUDA_ARCH_LIST__
constexpr int oldest_architecture = [](int oldest, auto... others) {
  ((oldest = others < oldest ? others : oldest), ...);
  return oldest;
}(__CUDA_ARCH_LIST__);
#else
constexpr int oldest_architecture = 870;
#endif

/// More than this is dynamic shared memory, for which a kernel must ask.
inline constexpr std::size_t static_shared_bytes = std::size_t{48} * 1024;

struct Target {
  int multiprocessors = 16;  ///< Jetson AGX Orin.
  int architecture = 870;    ///< As in `__CUDA_ARCH__`.
  bool fp16 = false;
  bool fuses = true;
  int rank = 0;  ///< See `Rank`.

  constexpr bool has_mma() const { return architecture >= 800; }

  /// Of a block, on every GPU that can run code for this one. Turing has less than Volta, and desktop Ampere than Orin.
  constexpr std::size_t shared_bytes() const {
    return architecture < 700 ? static_shared_bytes : std::size_t{1024} * (architecture < 800 ? 64 : 99);
  }
};

/// A layer's tile, as the numbers of a `Tiling` or an `MmaTiling`.
struct TileChoice {
  std::uint32_t key = 0;
  int count = 0;  ///< 0 if it has none.
  int numbers[8]{};
};

/// An option for tests: the kernels that a GPU before sm_80 gets.
struct WithoutMma {};

/// An option for `tune`: each layer takes its `N`th candidate for a tile. The first is the default.
template <int N>
struct Rank {};

struct NoEffect {
  static constexpr int counts_given = 0;
  static constexpr void apply(Target& /*target*/) {}
  static constexpr void choose(TileChoice& /*tile*/) {}
};

/// Any other type among the options is a user's layer.
template <class Option>
struct Effect : NoEffect {
  static constexpr bool is_layer = true;
};

template <>
struct Effect<Fp16> : NoEffect {
  static constexpr void apply(Target& target) { target.fp16 = true; }
};

template <>
struct Effect<LayerByLayer> : NoEffect {
  static constexpr void apply(Target& target) { target.fuses = false; }
};

template <>
struct Effect<WithoutMma> : NoEffect {
  static constexpr void apply(Target& target) { target.architecture = target.has_mma() ? 720 : target.architecture; }
};

template <int N>
struct Effect<Rank<N>> : NoEffect {
  static constexpr void apply(Target& target) { target.rank = N; }
};

template <int Count>
struct Effect<Multiprocessors<Count>> : NoEffect {
  static constexpr int counts_given = 1;
  static constexpr void apply(Target& target) { target.multiprocessors = Count; }
};

template <std::uint32_t Key, int... Numbers>
struct Effect<Tile<Key, Numbers...>> : NoEffect {
  static constexpr void choose([[maybe_unused]] TileChoice& tile) {
    if constexpr (sizeof...(Numbers) <= sizeof tile.numbers / sizeof(int))
      if (tile.key == Key) tile = {Key, sizeof...(Numbers), {Numbers...}};
  }
};

template <class... Options>
struct Effect<Tuned<Options...>> {
  static constexpr int counts_given = (Effect<Options>::counts_given + ... + 0);
  static constexpr void apply([[maybe_unused]] Target& target) { (Effect<Options>::apply(target), ...); }
  static constexpr void choose([[maybe_unused]] TileChoice& tile) { (Effect<Options>::choose(tile), ...); }
};

template <class... Found>
constexpr TypeList<Found...> with_layers(TypeList<Found...> found) {
  return found;
}

template <class... Found, class Next, class... Rest>
constexpr auto with_layers(TypeList<Found...> found, TypeList<Next> /*next*/, Rest... rest) {
  if constexpr (requires { Effect<Next>::is_layer; })
    return with_layers(TypeList<Found..., Next>{}, rest...);
  else
    return with_layers(found, rest...);
}

template <class... Options>
constexpr auto user_layers_among() {
  return with_layers(TypeList<>{}, TypeList<Options>{}...);
}

template <class... Options>
constexpr Target target_of(int architecture) {
  static_assert(Effect<Tuned<Options...>>::counts_given <= 1, "constshape: Multiprocessors is listed twice. Keep one.");
  Target target{.architecture = architecture};
  Effect<Tuned<Options...>>::apply(target);
  return target;
}

/// All that the choice of a kernel depends on, beside its layer.
template <class... Options>
struct Settings {
  static constexpr Target target = target_of<Options...>(oldest_architecture);

  /// The tile that an option lists for a key, if any.
  static constexpr TileChoice listed(std::uint32_t key) {
    TileChoice tile{key};
    Effect<Tuned<Options...>>::choose(tile);
    return tile;
  }
};

}  // namespace constshape::cuda::detail
