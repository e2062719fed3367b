#pragma once

// The tensors that a layer keeps among the weights, and who saved them.

#include <constshape/shape/axis.hpp>
#include <constshape/shape/element.hpp>

#include <cstdint>
#include <string_view>

namespace constshape {

/// What one of a layer's tensors is for. Batch norm's gamma and beta, and PReLU's slopes, are `weight` and `bias`, and
/// its statistics `mean` and `variance`. An int8 kernel has a `weight_scale` for each filter. `role` makes others.
enum class Role : std::uint64_t {  // NOLINT(performance-enum-size): holds spelled names
  weight = detail::code(axis("weight")),
  bias = detail::code(axis("bias")),
  mean = detail::code(axis("mean")),
  variance = detail::code(axis("variance")),
  weight_scale = detail::code(axis("weight_scale")),
};

/// A role that the user names, with 1 to 12 characters from a-z, 0-9 and _.
constexpr Role role(std::string_view name) { return Role{detail::code(axis(name))}; }

constexpr Text<15> to_text(Role role) { return to_text(Axis{static_cast<std::uint64_t>(role)}); }

/// What saved the tensors: `keras`, `pytorch`, `caffe`, `onnx`, or `constshape`, which is this library.
enum class Source : std::uint8_t { keras, pytorch, caffe, onnx, constshape };

namespace detail {

inline constexpr int max_roles = 8;

/// One of the tensors that an operator's layers can have.
struct RoleFacts {
  enum class Use : std::uint8_t {
    trained,
    statistic,  ///< Measured in training, and not counted among the parameters.
    constant,   ///< It may be infinite, as a mask is.
    int8_scale,
  };

  Role role{};
  // Its name in those frameworks, after the layer's. With none, the layer's name is the tensor's.
  const char* keras = "";
  const char* pytorch = "";
  Use use = Use::trained;
  Element in_int8 = Element::float32;
};

/// How a framework lays a tensor out. With no loops, its axes lie as that framework's images do.
struct SavedOrder {
  struct Loop {
    std::int64_t extent = 1;
    std::int64_t our_stride = 0;
    friend constexpr bool operator==(const Loop&, const Loop&) = default;
  };

  ShapeValue shape;
  ShapeValue other_shape;    ///< If it has axes, the same values may be saved under it.
  Loop loops[max_rank + 1];  ///< Over the saved values, outermost first.
  int loop_count = 0;

  /// A loop that is `joined` shares a saved axis with the one before it.
  constexpr void add(std::int64_t extent, std::int64_t our_stride, bool joined = false) {
    loops[loop_count++] = {extent, our_stride};
    if (joined)
      shape[shape.rank() - 1] *= extent;
    else
      shape.append(axis(0), extent);
  }
};

}  // namespace detail

}  // namespace constshape
