#include "cuda/gpu/subjects.hpp"
#include "cuda/networks.hpp"

namespace bench {
namespace {

template <class Net>
Subject subject(const char* name) {
  using D = typename Net::Declaration;
  using Gpu = cs::cuda::Multiprocessors<MULTIPROCESSORS>;
  return {name, plan_of<D>, {kernel_table<D, Gpu>(), kernel_table<D, Gpu, cs::cuda::Fp16>()}};
}

}  // namespace

std::vector<Subject> subjects() {
  return {subject<networks::Resnet18>("ResNet-18"), subject<networks::MobilenetV2>("MobileNetV2")};
}

}  // namespace bench
