#pragma once

// The caller's memory, whatever its type, and copies to and from it.

#include <constshape/backends/cuda/launch.hpp>
#include <constshape/backends/cuda/runtime.hpp>
#include <constshape/shape/argument.hpp>
#include <constshape/shape/region.hpp>

#include <cstddef>
#include <optional>
#include <string>

namespace constshape::cuda::detail {

/// With as few two-dimensional copies as there can be: one, for rows with a pitch.
inline Status enqueue_copy(const Region& to, const Region& from, cudaStream_t stream) {
  Runs runs(to, from);
  runs.make_lines_longest();
  const Runs::Loop line = runs.line();
  const auto size = [](std::ptrdiff_t number) { return static_cast<std::size_t>(number); };
  for (std::ptrdiff_t first = 0; first < runs.count(); first += line.count) {
    const Runs::Ends ends = runs[first];
    CONSTSHAPE_DETAIL_CUDA_TRY(cudaMemcpy2DAsync(ends.to, size(line.to), ends.from, size(line.from), runs.bytes(),
                                                 size(line.count), cudaMemcpyDefault, stream));
  }
  return {};
}

/// An argument of a call.
struct Binding {
  void* data = nullptr;
  std::size_t bytes = 0;  ///< Of its elements alone.
  MemoryKind kind = MemoryKind::host;
  std::optional<Region> strided = std::nullopt;  ///< Only if its elements are not packed.
  Misfit misfit = {};                            ///< Of a container.

  /// `number` counts from 1.
  Status check(std::size_t number) const {
    if (misfit) return Status::error(std::string(misfit.message().view()));
    return data == nullptr ? null_argument(number) : Status();
  }

  bool is_aligned() const { return address_bits(data) % load_bytes == 0; }

  bool overlaps(const Binding& other) const {
    return strided || other.strided ? share_memory(region(), other.region())
                                    : share_memory(data, bytes, other.data, other.bytes);
  }

  /// The other side of these copies is packed.
  Status copy_to(void* place, cudaStream_t stream) const {
    return strided ? enqueue_copy(strided->packed_at(place), *strided, stream)
                   : enqueue_copy(place, data, bytes, stream);
  }

  Status copy_from(void* place, cudaStream_t stream) const {
    return strided ? enqueue_copy(*strided, strided->packed_at(place), stream)
                   : enqueue_copy(data, place, bytes, stream);
  }

 private:
  Region region() const {
    return strided.value_or(
        Region{static_cast<std::byte*>(data), static_cast<std::ptrdiff_t>(bytes), {{1, 1, 1, 1, 1, 1}}, {}});
  }
};

template <class T>
concept Mapped = requires(T& tensor) { tensor.device_view(); };

template <class T>
inline constexpr bool device_can_reach = is_on_device<T> || Mapped<T>;

template <Shaped Tensor>
Binding binding_of(Tensor& tensor) {
  const void* data = origin_of(tensor);
  if constexpr (Mapped<Tensor>) data = tensor.device_view().data();
  constexpr MemoryKind kind =
      Mapped<Tensor> ? MemoryKind::mapped : (is_on_device<Tensor> ? MemoryKind::device : MemoryKind::host);
  Binding binding{const_cast<void*>(data), tensor.size() * sizeof(Pointee<Tensor>), kind};
  if constexpr (!Typed<Tensor>)
    if (const Region region = Region::of(tensor); !region.is_packed()) binding.strided = region;
  return binding;
}

/// For a view, a buffer or a container of `T` and `Shape`.
template <class T, class Shape, int Number, class Argument>
Binding bind_argument(Argument& argument) {
  if constexpr (Shaped<Argument>) {
    return binding_of(argument);
  } else {
    const Location<T> found = locate_argument<T, Shape, Number>(argument);
    if (found.misfit) return {.misfit = found.misfit};
    const StridedView<T, Shape> view(found.origin, found.strides);
    return binding_of(view);
  }
}

}  // namespace constshape::cuda::detail
