#pragma once

// Lets views and engines take a cv::Mat. It needs OpenCV's core module.

#include <constshape/config/hide_macros.hpp>

#include <constshape/constshape.hpp>

#include <opencv2/core.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <type_traits>

namespace constshape::detail {

/// Indexed by depth.
inline constexpr std::array depth_names{"CV_8U",  "CV_8S",  "CV_16U", "CV_16S",       "CV_32S",
                                        "CV_32F", "CV_64F", "CV_16F", "another depth"};
inline constexpr std::size_t other_depth = depth_names.size() - 1;

/// OpenCV would take CV_8U for bool, though its bytes can be other than 0 and 1.
template <class T>
inline constexpr int depth_of = std::is_same_v<T, bool> ? -1 : cv::traits::Depth<T>::value;

/// For each depth that a Mat of `T` should not have.
template <class T>
inline constexpr auto wrong_depths = [] {
  std::array<Text<80>, depth_names.size()> messages;
  const char* expected = depth_of<T> < 0 ? "bool" : depth_names[static_cast<std::size_t>(depth_of<T>)];
  for (std::size_t i = 0; i < messages.size(); ++i)
    messages[i] << "the Mat holds " << depth_names[i] << " where " << expected << " is expected. Use convertTo.";
  return messages;
}();

/// Only a Mat_ has it in its type.
template <class Mat>
struct MatElement {
  using Type = void;
};

template <class Pixel>
struct MatElement<cv::Mat_<Pixel>> {
  using Type = typename cv::Mat_<Pixel>::channel_type;
};

/// A view of a temporary is refused even if it shares its elements, since what it shares them with may be a temporary
/// too.
template <std::derived_from<cv::Mat> Mat>
struct Adapter<Mat> : AdapterDefaults {
  static constexpr bool shares = true;

  template <class Self>
  static auto* data(Self& mat) {
    using Held = typename MatElement<Mat>::Type;
    return reinterpret_cast<std::conditional_t<std::is_const_v<Self>, const Held, Held>*>(mat.data);
  }

  /// An image's axes go by their names, so it can stand for a shape in any layout.
  static Mapping mapping(const cv::Mat& mat, const ShapeValue& shape) {
    const bool by_name = mat.dims <= 2 && shape.position(Axis::H) >= 0 && shape.position(Axis::W) >= 0;
    Mapping found;
    const auto add = [&](int i) { found.add(mat.size[i], static_cast<std::ptrdiff_t>(mat.step1(i))); };
    if (by_name) {
      for (int i = 0; i < shape.rank(); ++i) {
        if (const Axis axis = shape.axis_at(i); axis == Axis::H || axis == Axis::W)
          add(axis == Axis::H ? 0 : 1);
        else
          found.add(axis == Axis::C ? mat.channels() : 1, 1);
      }
    } else {
      for (int i = 0; i < mat.dims; ++i) add(i);
    }
    if (mat.channels() > 1 && (!by_name || shape.position(Axis::C) < 0)) found.add(mat.channels(), 1);
    return found;
  }

  template <class T>
  static Misfit check_elements(const cv::Mat& mat) {
    if (mat.empty()) return {"the Mat is empty."};
    if (mat.depth() == depth_of<T>) return {};
    const auto depth = static_cast<std::size_t>(mat.depth());
    return {wrong_depths<T>[depth < other_depth ? depth : other_depth].c_str()};
  }
};

}  // namespace constshape::detail

#include <constshape/config/restore_macros.hpp>
