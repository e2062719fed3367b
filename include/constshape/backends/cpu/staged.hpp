#pragma once

// A kernel's strides are constants. So with no arena to pass through, a strided argument needs a copy of its own.

#include <constshape/backends/cpu/vector.hpp>
#include <constshape/shape/copy_elements.hpp>
#include <constshape/shape/region.hpp>
#include <constshape/shape/view.hpp>

#include <cstddef>
#include <memory>
#include <type_traits>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

/// Contiguous elements that stand for a strided view during one call. Those of an output reach it as this is destroyed.
template <class SomeView, bool IsOutput>
class Staged {
  using T = std::remove_const_t<Pointee<SomeView>>;

 public:
  using Shape = ShapeIn<SomeView>;

  explicit Staged(const SomeView& view) : view_(view) {
    if (Region::of(view).is_packed()) return;
    copy_ = std::make_unique<T[]>(size());
    if constexpr (!IsOutput) copy_elements(view, View<T, Shape>(copy_.get()));
  }

  Staged(const Staged&) = delete;
  Staged& operator=(const Staged&) = delete;

  ~Staged() {
    if constexpr (IsOutput)
      if (copy_) copy_elements(View<T, Shape>(copy_.get()), view_);
  }

  const T* data() const { return copy_ ? copy_.get() : view_.origin(); }
  static constexpr std::size_t size() { return Shape::size; }

 private:
  SomeView view_;
  std::unique_ptr<T[]> copy_;
};

template <bool IsOutput, class Tensor>
decltype(auto) staged(Tensor& tensor) {
  if constexpr (Typed<Tensor>)
    return tensor;
  else
    return Staged<Tensor, IsOutput>(tensor);
}

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
