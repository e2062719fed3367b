// Times each subject, layer by layer and then whole, and checks every result against the reference's.
// WITH_NVIDIA_LIBRARIES adds the times of cuDNN and cuBLAS for the layers that multiply, in float and fp16.

#include <constshape/backends/common/kernels.hpp>
#include <constshape/backends/cuda/allocation.hpp>
#include <constshape/backends/cuda/program.hpp>

#include "cuda/gpu/layer.hpp"

#ifdef WITH_NVIDIA_LIBRARIES
#include "cuda/gpu/libraries.hpp"
#endif

#include <cmath>
#include <cstdio>
#include <cstring>
#include <exception>
#include <functional>
#include <future>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace bench {
namespace {

/// Gives a layer's time in another library.
using Rival = std::function<float(const Site& site, bool fp16)>;

class Benchmark {
 public:
  Benchmark(const Stopwatch& stopwatch, const Rival& rival) : stopwatch_(stopwatch), rival_(rival) {}

  bool all_right() const { return all_right_; }

  static void print_heading(const char* what, std::initializer_list<const char*> columns) {
    std::printf("\n%-16s %-6s %-28s", "network", "", what);
    for (const char* column : columns) std::printf(" %9s", column);
    std::printf(" %9s\n", "error");
  }

  void time_layers(const Subject& subject, const Expected& expected) {
    const PlanView& plan = subject.plan.common;
    if (subject.kernels[0].scope == Scope::network) return;
    float our_sum = 0;
    float their_sum = 0;
    double worst = 0;
    for (int step = 0; step < plan.step_count; ++step) {
      if (plan.steps[step].part > 0 || subject.plan.duties[step] == Duty::reads_patches) continue;
      const Node& head = plan.graph[plan.steps[step].head];
      const Layer layer(subject, step, expected);
      if (!layer.has_launch()) continue;
      const float ours = layer.microseconds(stopwatch_);
      const float theirs = head.op->filters ? in_library(subject, step) : NAN;
      const double error = layer.error();
      print(subject, plan.graph.name(head).empty() ? head.kind : plan.graph.name(head), {ours, theirs}, error);
      if (!head.op->filters) continue;
      our_sum += ours;
      their_sum += theirs;
      worst = std::fmax(worst, error);
    }
    print(subject, "CONVOLUTIONS AND DENSE", {our_sum, their_sum}, worst);
  }

  /// Through each of the engine's calls, and on each kind of memory.
  void time_network(const Subject& subject, const Expected& expected) {
    Program program(subject.plan, subject.kernels, expected.floats(), stopwatch_.stream(), expected.int8());
    const int result = subject.plan.common.graph.output(0);
    std::vector<std::byte> host_in = expected.as_stored(0);
    std::vector<std::byte> host_out(expected.bytes(result));
    const DeviceMemory device_in = uploaded(host_in);
    const DeviceMemory device_out = allocated(host_out.size());
    const Allocation mapped_in(MemoryKind::mapped, host_in.size());
    const Allocation mapped_out(MemoryKind::mapped, host_out.size());
    require(mapped_in.upload({host_in.data(), host_in.size()}, nullptr));

    double error = 0;
    const auto time = [&](void* in, void* out, MemoryKind kind, bool waits) {
      const Binding bindings[] = {{in, host_in.size(), kind}, {out, host_out.size(), kind}};
      require(copy_and_wait(out, expected.unwritten(result).get(), host_out.size(), nullptr));
      const float microseconds = waits ? Stopwatch::on_host([&] { require(program.run(bindings)); })
                                       : stopwatch_.on_device([&] { require(program.enqueue(bindings)); });
      if (const double found = expected.error(result, out); std::isnan(found) || found > error) error = found;
      return microseconds;
    };
    const std::initializer_list<float> times = {
        time(device_in.get(), device_out.get(), MemoryKind::device, false),
        time(device_in.get(), device_out.get(), MemoryKind::device, true),
        time(mapped_in.on_device(), mapped_out.on_device(), MemoryKind::mapped, true),
        time(host_in.data(), host_out.data(), MemoryKind::host, true)};
    print(subject, std::to_string(program.links().size()), times, error);
  }

 private:
  void print(const Subject& subject, std::string_view what, std::initializer_list<float> times, double error) {
    const bool right = error <= subject.tolerance();
    std::printf("%-16s %-6s %-28.*s", subject.network, subject.precision(), static_cast<int>(what.size()), what.data());
    for (const float time : times) std::printf(" %9.1f", double{time});
    std::printf(" %9.0e%s\n", error, right ? "" : " WRONG");
    std::fflush(stdout);
    all_right_ = all_right_ && right;
  }

  /// A library's failure costs only its own figure.
  float in_library(const Subject& subject, int step) try {
    if (!rival_ || subject.int8()) return NAN;
    // Layers that share a kernel have equal geometry.
    void* const kernel = reinterpret_cast<void*>(subject.kernels[step].launch.kernel);
    const auto [known, is_new] = theirs_[subject.plan.fp16].try_emplace(kernel, NAN);
    const auto time = [&](int each) { return rival_(site_of(subject.plan.common, each), subject.plan.fp16); };
    if (is_new) known->second = time(step) + (subject.kernels[step].scope == Scope::two_steps ? time(step + 1) : 0);
    return known->second;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return NAN;
  }

  const Stopwatch& stopwatch_;
  const Rival& rival_;
  std::map<void*, float> theirs_[2];
  bool all_right_ = true;
};

/// The reference takes seconds for a network, so they are all computed at once.
std::vector<Expected> compute_references() {
  std::vector<std::future<Expected>> pending;
  for (const Subject& subject : subjects())
    pending.push_back(std::async(std::launch::async, [&subject] { return Expected(subject); }));
  std::vector<Expected> references;
  for (auto& reference : pending) references.push_back(reference.get());
  return references;
}

bool time_all() {
  const std::vector<Expected> references = compute_references();
  const Stopwatch stopwatch;
  Rival rival;
#ifdef WITH_NVIDIA_LIBRARIES
  const Libraries libraries(stopwatch);
  rival = [&](const Site& site, bool fp16) {
    const Conv g = conv_geometry(site, has_filter_per_channel(site));
    return is_dense(site.node()) ? libraries.dense(g, fp16) : libraries.convolution(g, groups_of(site), fp16);
  };
#endif
  Benchmark benchmark(stopwatch, rival);
  Benchmark::print_heading("layer", {"ours", "NVIDIA's"});
  for (std::size_t i = 0; i < references.size(); ++i) benchmark.time_layers(subjects()[i], references[i]);
  Benchmark::print_heading("launches", {"enqueue", "run", "mapped", "host"});
  for (std::size_t i = 0; i < references.size(); ++i) benchmark.time_network(subjects()[i], references[i]);
  return benchmark.all_right();
}

}  // namespace
}  // namespace bench

int main() try {
  cudaDeviceProp gpu{};
  if (const cudaError_t error = cudaGetDeviceProperties(&gpu, 0); error != cudaSuccess) {
    std::printf("skipped, since there is no GPU: %s\n", cudaGetErrorString(error));
    return 77;
  }
  std::printf("%s, %d multiprocessors. Times are in microseconds, and nan where there is none.\n", gpu.name,
              gpu.multiProcessorCount);
  return bench::time_all() ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
