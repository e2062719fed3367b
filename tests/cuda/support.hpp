#pragma once

// For test bodies, which are built twice: for the emulator, and by nvcc for a GPU.

#include <constshape/cuda.hpp>

#include "support/against_reference.hpp"

#ifdef CONSTSHAPE_DETAIL_CUDA_EMULATOR
#include <emulator.hpp>
#endif

#include <doctest/doctest.h>

#include <cmath>
#include <cstddef>
#include <cstring>
#include <functional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

namespace test {

inline void require_ok(const cs::Status& status) { REQUIRE_MESSAGE(status.ok(), status.message()); }

/// The emulator has three orders of threads. A GPU has its own.
inline void in_every_order(const std::function<void()>& body) {
#ifdef CONSTSHAPE_DETAIL_CUDA_EMULATOR
  for (const emulator::Order order : emulator::orders) {
    emulator::order = order;
    body();
  }
#else
  body();
#endif
}

/// Runs kernels on copies of host tensors, each in a device allocation of exactly its size, so that a sanitizer sees
/// an overrun. Every order of threads must give the same bits.
inline void run_on_copies(std::span<const std::span<const std::byte>> tensors, std::size_t inputs,
                          const std::function<cs::Status(void* const*)>& run) {
  namespace detail = cs::cuda::detail;
  std::vector<std::vector<std::byte>> first;
  in_every_order([&] {
    std::vector<detail::DeviceMemory> memories(tensors.size());
    std::vector<void*> addresses;
    for (std::size_t i = 0; i < tensors.size(); ++i) {
      require_ok(detail::allocate(memories[i], tensors[i].size()));
      addresses.push_back(memories[i].get());
      if (i < inputs) require_ok(detail::copy_and_wait(addresses[i], tensors[i].data(), tensors[i].size(), nullptr));
    }
    require_ok(run(addresses.data()));

    std::vector<std::vector<std::byte>> results;
    for (std::size_t i = 0; i < tensors.size(); ++i)
      require_ok(detail::copy_and_wait(results.emplace_back(tensors[i].size()).data(), addresses[i], tensors[i].size(),
                                       nullptr));
    if (first.empty()) first = results;
    CHECK_MESSAGE((results == first), "the result depends on the order of the threads");
  });
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    if (i < inputs)
      CHECK_MESSAGE(std::memcmp(tensors[i].data(), first[i].data(), first[i].size()) == 0, "an input was changed");
    else
      std::memcpy(const_cast<std::byte*>(tensors[i].data()), first[i].data(), first[i].size());
  }
}

/// A CUDA engine that takes host tensors, and runs on them as `run_on_copies` does.
template <class Net, class... Extras>
class Fused {
 public:
  explicit Fused(const cs::Weights<Net>& weights) : engine_(weights) {}

  template <class... Tensors>
  void run(Tensors&... tensors) {
    const std::span<const std::byte> bytes[] = {std::as_bytes(std::span(tensors.data(), tensors.size()))...};
    run_on_copies(bytes, Net::input_count, [this](void* const* addresses) {
      return run_at<Tensors...>(addresses, std::index_sequence_for<Tensors...>{});
    });
  }

 private:
  template <class... Tensors, std::size_t... I>
  cs::Status run_at(void* const* addresses, std::index_sequence<I...> /*ports*/) {
    return engine_.run(cs::cuda::DeviceView<cs::detail::Pointee<Tensors>, typename Tensors::Shape>(
        static_cast<cs::detail::Pointee<Tensors>*>(addresses[I]))...);
  }

  cs::cuda::Engine<Net, Extras...> engine_;
};

/// The same with a launch for each step. Most tests' networks are small, and would otherwise become one kernel.
template <class Net, class... Extras>
using OnDevice = Fused<Net, cs::cuda::LayerByLayer, Extras...>;

/// The norm of the error over the norm of what is expected: the measure for fp16.
inline double relative_error(std::span<const float> got, std::span<const float> expected) {
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    error = std::hypot(error, double{got[i]} - double{expected[i]});
    size = std::hypot(size, double{expected[i]});
  }
  return error == 0 ? 0 : error / size;
}

template <class Net, class... Extras>
using Kernels = cs::cuda::detail::KernelsOf<typename Net::Declaration, Extras...>;

/// A step's geometry and its kernel, as `OnDevice` has them.
template <class Net, int Step = 0, class... Extras>
using GeometryOf = typename Kernels<Net, cs::cuda::LayerByLayer, Extras...>::template GeometryAt<Step>;

template <class Net, int Step, class... Extras>
using KernelOf = decltype(Kernels<Net, cs::cuda::LayerByLayer, Extras...>::template kernel_at<Step>());

template <class Net, class... Extras>
inline constexpr int launches = []<int... Step>(std::integer_sequence<int, Step...> /*steps*/) {
  return ((decltype(Kernels<Net, Extras...>::template launched_at<Step>())::blocks > 0 ? 1 : 0) + ... + 0);
}(std::make_integer_sequence<int, Kernels<Net, Extras...>::plan.common.step_count>{});

/// Whether this build has the kernels of sm_80.
inline constexpr bool has_mma = cs::cuda::detail::Settings<>::target.has_mma();

/// Runs an engine in fp16 on random inputs and weights, and holds each output to the reference's by its norm.
template <template <class...> class Engine, class Net, class... Extras>
void check_in_fp16(double tolerance = 5e-3) {
  const cs::Weights<Net> weights = random_weights<Net>();
  const auto input = random_tensor<typename Net::Input>(100);
  const auto check = [&]<int... O>(std::integer_sequence<int, O...> /*outputs*/) {
    std::tuple<Heap<typename Net::template OutputAt<O>>...> expected;
    auto got = expected;
    cs::reference::Engine<Net>(weights).run(input, std::get<O>(expected)...);
    Engine<Net, cs::cuda::Fp16, Extras...>(weights).run(input, std::get<O>(got)...);
    for (const double error : {relative_error(floats(std::get<O>(got)), floats(std::get<O>(expected)))...})
      CHECK(error < tolerance);
  };
  check(std::make_integer_sequence<int, Net::output_count>{});
}

}  // namespace test
