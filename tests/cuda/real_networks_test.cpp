// What the engine makes of real networks, for an Orin's 16 multiprocessors. These are counts: no kernel is run.

#include <constshape/profile/cuda/traffic.hpp>

#include "cuda/networks.hpp"
#include "cuda/support.hpp"

#include <cstdint>
#include <utility>

namespace {
namespace real_networks {

using cs::cuda::Fp16;
using test::launches;

template <class Net, class... Options>
using Steps = std::make_integer_sequence<int, test::Kernels<Net, Options...>::plan.common.step_count>;

/// The share of all products that are of padding.
template <class Net, class... Options>
double padding() {
  using Kernels = test::Kernels<Net, Options...>;
  const auto products = []<class Kernel>(Kernel /*kernel*/, int step) {
    if constexpr (requires { Kernel::products; })
      return Kernel::products;
    else
      return Kernels::plan.common.graph[Kernels::plan.common.steps[step].head].macs;
  };
  return [&]<int... Step>(std::integer_sequence<int, Step...> /*steps*/) {
    return 1 - double{Net::macs} / static_cast<double>((products(Kernels::template kernel_at<Step>(), Step) + ...));
  }(Steps<Net, Options...>{});
}

template <class Net, class... Options>
double megabytes_moved() {
  using Kernels = test::Kernels<Net, Options...>;
  return []<int... Step>(std::integer_sequence<int, Step...> /*steps*/) {
    return 1e-6 *
           static_cast<double>((cs::cuda::detail::traffic_of(
                                    Kernels::plan, Step,
                                    cs::cuda::detail::PacksFp16<decltype(Kernels::template kernel_at<Step>())>, false) +
                                ...));
  }(Steps<Net, Options...>{});
}

TEST_CASE("ResNet-50 has a launch for each layer, and little padding") {
  using networks::Int8Resnet50;
  using networks::Resnet50;
  static_assert(launches<Resnet50> == 56 && launches<Resnet50, Fp16> == 56 && launches<Int8Resnet50> == 56);
  CHECK(padding<Resnet50>() < 0.08);
  CHECK(padding<Resnet50, Fp16>() < 0.08);
  CHECK(padding<Int8Resnet50>() < 0.08);
}

TEST_CASE("MobileNetV2's depthwise layers have no launch of their own, and in fp16 it moves a third of the bytes") {
  using networks::MobilenetV2;
  static_assert(launches<MobilenetV2> == 37 && launches<MobilenetV2, Fp16> == 37 &&
                launches<networks::Int8MobilenetV2> == 37);
  const double unfused = megabytes_moved<MobilenetV2, cs::cuda::LayerByLayer>();
  CHECK(unfused == doctest::Approx(69).epsilon(0.02));
  CHECK(megabytes_moved<MobilenetV2, Fp16>() < unfused / 3);
}

TEST_CASE("a detector's slices and concats, and the adds after its activations, have no launch") {
  CHECK((launches<networks::Detector> == 77 && launches<networks::Int8Detector> == 90));
}

TEST_CASE("MLPerf Tiny's networks are one kernel where their tensors fit") {
  using namespace networks;  // NOLINT(google-build-using-namespace)
  CHECK((launches<Keywords> == 1 && launches<Keywords, Fp16> == 1 && launches<Int8Keywords> == 1));
  CHECK(launches<Keywords, cs::cuda::detail::WithoutMma> == 1);
  CHECK((launches<Int8Resnet8> == 1 && launches<Int8WakeWords> == 1 && launches<Int8Anomaly> == 1));
}

}  // namespace real_networks
}  // namespace
