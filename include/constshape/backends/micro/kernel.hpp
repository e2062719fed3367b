#pragma once

// Runs any kernel on a small processor.

#include <constshape/backends/micro/alignment.hpp>
#include <constshape/backends/micro/attention.hpp>
#include <constshape/backends/micro/float_kernels.hpp>
#include <constshape/backends/micro/int8_columns.hpp>
#include <constshape/backends/micro/int8_depthwise.hpp>
#include <constshape/backends/micro/int8_direct.hpp>
#include <constshape/backends/micro/int8_recurrence.hpp>
#include <constshape/backends/micro/product.hpp>
#include <constshape/backends/micro/walk.hpp>
#include <constshape/primitives/fft.hpp>
#include <constshape/primitives/geometry.hpp>
#include <constshape/primitives/team.hpp>

#include <cstdint>
#include <type_traits>

namespace constshape::micro::detail {

template <class K, KernelOptions M>
CONSTSHAPE_DETAIL_INLINE void run_int8_filters(const Call& io) {
  constexpr auto g = K::value();
  if constexpr (std::is_same_v<typename K::Geometry, Int8Depthwise>)
    run_depthwise<K, M>(io);
  else if constexpr (M.scratch)
    run_columns<K, M>(io);
  else
    run_direct<K, M>(io);
  if constexpr (g.activation.kind != ActivationKind::identity)
    clip_all(io.out<std::int8_t>(), volume(g.space), {io.records.clip});
}

/// Equal layers share it.
template <class K, KernelOptions M>
[[gnu::noinline]] void run_kernel(const Call& call) {
  using G = typename K::Geometry;
  const Call io = call;  // A copy that no store can change, so its pointers stay in registers.
  if constexpr (std::is_base_of_v<Int8Filters, G>)
    run_int8_filters<K, M>(io);
  else if constexpr (std::is_base_of_v<Conv, G>)
    run_float_conv<K, M>(io);
  else if constexpr (std::is_base_of_v<FftGeometry, G>)
    for (int frame = 0; frame < K::value().tasks(); ++frame)
      Fft<K>::run(Solo{}, frame, io, reinterpret_cast<float*>(io.scratch));
  else if constexpr (std::is_same_v<G, Product>)
    TiledProduct<K>::run(io);
  else if constexpr (std::is_same_v<G, Attention>)
    run_attention<K>(io);
  else if constexpr (std::is_same_v<G, Int8Recurrence>)
    run_int8_recurrence<K, M>(io);
  else if constexpr (Teamwork<G>)
    for (int task = 0; task < K::value().tasks(); ++task) G::template cooperate<K>(AlignedSolo{}, task, io);
  else if constexpr (M.affines > 0)
    run_affines<K, M>(io);
  else if constexpr (requires { requires G::runs_whole; })
    G::template run_whole<K>(io);
  else
    walk<K, M.backwards, loop_count>([&](const Point& at) CONSTSHAPE_DETAIL_FLAT {
      G::template compute<K, float>(at, io);
      keep_apart();
    });
}

}  // namespace constshape::micro::detail
