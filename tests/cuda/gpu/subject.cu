// One subject of the benchmark, which the macros NETWORK, FP16 and MULTIPROCESSORS choose.

#define DOCTEST_CONFIG_DISABLE
#include "cuda/gpu/subject.hpp"

#include "cuda/networks.hpp"
#include "support/values.hpp"

#define NAME_OF(network) QUOTED(network)
#define QUOTED(network) #network

namespace bench {
namespace {

using Net = networks::NETWORK;
using D = Net::Declaration;
using Gpu = cs::cuda::Multiprocessors<MULTIPROCESSORS>;
using Precision = std::conditional_t<FP16, cs::cuda::Fp16, void>;

StoredWeights random_weights() {
  const auto weights = test::random_weights<Net>();
  return WeightsAccess::stored(weights);
}

[[maybe_unused]] const Subject& added = subjects().emplace_back(NAME_OF(NETWORK), DevicePlanOf<D, Gpu, Precision>::plan,
                                                                kernel_table<D, Gpu, Precision>(), random_weights);

}  // namespace
}  // namespace bench
