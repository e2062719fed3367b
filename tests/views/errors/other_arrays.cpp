// Views of Eigen's and OpenCV's arrays. tests/errors/cases.py has the format.

#include <constshape/eigen.hpp>
#include <constshape/opencv.hpp>

#include <unsupported/Eigen/CXX11/Tensor>

namespace cs = constshape;

using Square = cs::View<const float, cs::Shape<3, 3>>;
using Strided = cs::StridedView<const float, cs::Shape<3, 3>>;
using Rows = Eigen::Matrix<float, 3, 4, Eigen::RowMajor>;

// no_view: column-major StridedView | "the container is column-major, and a View of 3x3 is row-major"
namespace column_major_matrix {
inline float first(const Eigen::MatrixXf& matrix) {
  return Strided(matrix)[0];  // faulty line: Strided => Square
}
}  // namespace column_major_matrix

// no_view: column-major StridedView
namespace column_major_tensor {
inline float first(const Eigen::Tensor<float, 2>& tensor) {
  return Strided(tensor)[0];  // faulty line: Strided => Square
}
}  // namespace column_major_tensor

// wrong_view: 4 3 | "along 1, the container has 4, and the shape has 3"
namespace fixed_size {
inline float first(const Rows& matrix) {
  return Strided(matrix.leftCols<3>())[0];  // faulty line: .leftCols<3>() =>
}
}  // namespace fixed_size

// wrong_view: 4 3 | "along 1, the container has 4, and the shape has 3"
namespace fixed_size_tensor {
inline float first(const Eigen::TensorFixedSize<float, Eigen::Sizes<3, 3>>& tensor) {  // fault: 3>> => 4>>
  return Strided(tensor)[0];  // faulty line
}
}  // namespace fixed_size_tensor

// wrong_view: 4 3 | "the stride is 4, and a View needs 3"
namespace fixed_block {
inline float first(const Rows& matrix) {
  return Strided(matrix.leftCols<3>())[0];  // faulty line: Strided => Square
}
}  // namespace fixed_block

// no_view: temporary
namespace evaluated_product {
inline float first(const Eigen::Matrix3f& a) {
  return Strided(a)[0];  // faulty line: (a) => ((a * a).eval())
}
}  // namespace evaluated_product

// no_view: temporary
namespace temporary_reference {
inline float first(const Eigen::Matrix3f& a) {
  return Strided(a)[0];  // faulty line: (a) => (Eigen::Ref<const Eigen::Matrix3f>(a * a))
}
}  // namespace temporary_reference

// no_view: | "evaluate an expression first"
namespace product {
inline float first(const Eigen::Matrix3f& a) {
  return Strided(a)[0];  // faulty line: (a) => (a * a)
}
}  // namespace product

// no_view: temporary
namespace temporary_mat {
inline float first(const cv::Mat& image) {
  return Square(image)[0];  // faulty line: (image) => (image.clone())
}
}  // namespace temporary_mat

// wrong_view: uint8 float32 | "the container holds uint8 where float32 is expected"
namespace typed_mat {
inline float first(const cv::Mat1f& image) {  // fault: Mat1f => Mat1b
  return Square(image)[0];  // faulty line
}
}  // namespace typed_mat
