#pragma once

#include <constshape/backends/cuda/device_plan.hpp>
#include <constshape/backends/cuda/launch.hpp>
#include <constshape/plan/int8_queries.hpp>
#include <constshape/weights/stored.hpp>

#include <vector>

namespace bench {

using namespace constshape::cuda::detail;

/// A network that is timed, in one precision.
struct Subject {
  const char* network;
  DevicePlan plan;
  const KernelEntry* kernels;
  StoredWeights (*random_weights)();

  bool int8() const { return has_int8(plan.common.graph); }
  const char* precision() const { return int8() ? "int8" : (plan.fp16 ? "fp16" : "float"); }

  /// For the norm of the error over the norm of what is expected.
  double tolerance() const { return int8() ? 0 : (plan.fp16 ? 1e-2 : 1e-4); }
};

/// Each is in an object file of its own, which adds it here.
inline std::vector<Subject>& subjects() {
  static std::vector<Subject> all;
  return all;
}

}  // namespace bench
