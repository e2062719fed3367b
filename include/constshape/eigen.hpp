#pragma once

// Lets views and engines take Eigen's matrices, arrays and tensors, and the maps and blocks of them.

#include <constshape/config/hide_macros.hpp>

#include <constshape/constshape.hpp>

#include <Eigen/Core>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace constshape::detail {

template <class Derived>
void may_own_elements(const Eigen::PlainObjectBase<Derived>&);
template <class Plain, int Options, class Stride>
void may_own_elements(const Eigen::Ref<const Plain, Options, Stride>&);

constexpr std::ptrdiff_t unless_dynamic(int number) { return number == Eigen::Dynamic ? at_run_time : number; }

/// One whose elements are in memory, as those of a product or a sum are not.
template <class T>
concept EigenMatrix = requires(T& matrix) { matrix.rowStride(); } && (T::Flags & Eigen::DirectAccessBit) != 0;

template <EigenMatrix Matrix>
  requires(!ContiguousRange<Matrix>)
struct Adapter<Matrix> : AdapterDefaults {
  static constexpr bool is_vector = Matrix::IsVectorAtCompileTime;
  static constexpr std::ptrdiff_t inner = unless_dynamic(Matrix::InnerStrideAtCompileTime);
  static constexpr std::ptrdiff_t outer = unless_dynamic(Matrix::OuterStrideAtCompileTime);

  static constexpr bool borrows = !requires(Matrix& matrix) { detail::may_own_elements(matrix); };
  static constexpr bool column_major = !is_vector && !Matrix::IsRowMajor && inner == 1;

  static constexpr Mapping static_mapping() {
    if (is_vector) return {1, {{unless_dynamic(Matrix::SizeAtCompileTime)}}, {{inner}}};
    return {2,
            {{unless_dynamic(Matrix::RowsAtCompileTime), unless_dynamic(Matrix::ColsAtCompileTime)}},
            {{Matrix::IsRowMajor ? outer : inner, Matrix::IsRowMajor ? inner : outer}}};
  }

  static auto* data(auto& matrix) { return matrix.data(); }

  static Mapping mapping(const Matrix& matrix, const ShapeValue& /*shape*/) {
    if (is_vector) return {1, {{matrix.size()}}, {{matrix.innerStride()}}};
    return {2, {{matrix.rows(), matrix.cols()}}, {{matrix.rowStride(), matrix.colStride()}}};
  }
};

/// A Tensor, a TensorFixedSize or a TensorMap. It goes by its members, since their module is slow to include.
template <class T>
concept EigenTensor = requires(T& tensor) {
  T::NumIndices;
  tensor.dimension(0);
} && T::RawAccess != 0;

template <class Dimensions>
inline constexpr Mapping tensor_sizes{};

template <template <std::ptrdiff_t...> class Sizes, std::ptrdiff_t... Extents>
inline constexpr Mapping tensor_sizes<Sizes<Extents...>> = [] {
  Mapping sizes;
  (sizes.add(Extents, at_run_time), ...);
  return sizes;
}();

template <EigenTensor Tensor>
struct Adapter<Tensor> : AdapterDefaults {
  static constexpr int rank = Tensor::NumIndices;
  static constexpr bool borrows = requires { typename Tensor::StoragePointerType; };
  static constexpr bool column_major = rank > 1 && int{Tensor::Layout} == int{Eigen::ColMajor};

  static constexpr Mapping static_mapping() {
    Mapping known = tensor_sizes<std::remove_const_t<typename Tensor::Dimensions>>;
    while (known.rank < rank) known.add(at_run_time, at_run_time);
    return known;
  }

  static auto* data(auto& tensor) { return tensor.data(); }

  static Mapping mapping(const Tensor& tensor, const ShapeValue& /*shape*/) {
    // Some tensors take a signed index, and some an unsigned one. A byte converts to both.
    const auto extent = [&](int axis) { return tensor.dimension(static_cast<std::uint8_t>(axis)); };
    Mapping found;
    for (int i = 0; i < rank; ++i) {
      std::ptrdiff_t stride = 1;
      for (int other = 0; other < rank; ++other)
        if (column_major ? other < i : other > i) stride *= extent(other);
      found.add(extent(i), stride);
    }
    return found;
  }
};

}  // namespace constshape::detail

#include <constshape/config/restore_macros.hpp>
