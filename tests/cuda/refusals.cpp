// Valid as it stands. Each macro brings in one mistake, which must be a compiler error. Some are mistakes only to nvcc.

#include <constshape/cpu.hpp>
#include <constshape/cuda.hpp>

#include "engine/user_layers.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

#ifdef unmarked_element
#undef CONSTSHAPE_HOST_DEVICE
#define CONSTSHAPE_HOST_DEVICE
#endif

namespace {

using Row = cs::Nc<1, 8>;
constexpr cs::Tensor rectified(cs::Tensor x) { return cs::relu(x); }
[[maybe_unused]] constexpr cs::Tensor counted(cs::Tensor x) { return cs::custom("count", test::CountPositive{}, x); }
using Net = cs::Network<rectified, Row>;

[[maybe_unused]] float on_host(float x) { return x; }

struct Positive {
  static constexpr const char* name = "positive";
  static constexpr cs::ShapeValue shape(cs::Tensor x) { return cs::shape_of(x); }

  template <class Out, class In>
  CONSTSHAPE_HOST_DEVICE float element(Out /*shape*/, std::int64_t index, cs::View<const float, In> x) const {
#if defined(element_calls_std_max)
    return std::max(x[index], 0.0F);
#elif defined(element_calls_host_function)
    return on_host(x[index]);
#else
    return fmaxf(x[index], 0.0F);
#endif
  }
};

constexpr cs::Tensor own_layer(cs::Tensor x) {
#ifdef loop_with_init_statement
  for (int i = 0; const int units : {4, 8}) x = cs::dense(cs::Name{"dense"} + i++, x, {.units = units});
#endif
  return cs::custom("positive", Positive{}, x);
}

[[maybe_unused]] cs::Status use(cs::cuda::Engine<Net>& engine, cs::Buffer<float, Row>& host,
                                cs::cuda::DeviceBuffer<float, Row>& device) {
#if defined(device_memory_on_cpu)
  cs::cpu::Engine<Net>().run(device, host);
#elif defined(enqueued_host_memory)
  static_cast<void>(engine.enqueue(host, device));
#elif defined(wrong_device_shape)
  static_cast<void>(engine.run(host, cs::cuda::DeviceView<float, cs::Nc<1, 9>>(nullptr)));
#elif defined(view_of_temporary_device_buffer)
  [[maybe_unused]] const auto view = cs::cuda::DeviceBuffer<float, Row>().view();
#elif defined(view_of_temporary_mapped_buffer)
  [[maybe_unused]] const auto view = cs::cuda::MappedBuffer<float, Row>().device_view();
#elif defined(temporary_assigned_to_device_view)
  auto view = device.view();
  view = cs::cuda::DeviceBuffer<float, Row>();
#elif defined(layer_without_element)
  cs::cuda::Engine<cs::Network<counted, Row>, test::CountPositive> other;
#elif defined(too_much_shared_memory)
  cs::cuda::detail::shared_memory<float[99 * 256 + 1]>();
#endif
  [](cs::cuda::DeviceView<const float, Row> /*view*/) {}(cs::cuda::DeviceBuffer<float, Row>());
  return engine.run(host, device);
}

}  // namespace

template class cs::cuda::Engine<cs::Network<own_layer, Row>, Positive>;
