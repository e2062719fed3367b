#pragma once

#include <constshape/cuda/launch.hpp>
#include <constshape/plan/plan.hpp>

#include <vector>

namespace bench {

using namespace constshape::cuda::detail;

/// A network that is timed, with its kernels in float and in fp16.
struct Subject {
  const char* name;
  PlanView plan;
  const KernelEntry* kernels[2];
};

std::vector<Subject> subjects();

}  // namespace bench
