// Views of a cv::Mat, against OpenCV's own indexing.

#include <constshape/cpu.hpp>
#include <constshape/opencv.hpp>

#include <cstdint>
#include <vector>

#include "views/support.hpp"

namespace {

using test::refusal;
using Photo = cs::Nhwc<1, 4, 5, 3>;
using Pixels = cs::View<const std::uint8_t, Photo>;

cv::Mat numbered_photo(int rows, int columns) {
  return cv::Mat(test::counting<std::uint8_t>(static_cast<std::size_t>(rows * columns) * 3), true).reshape(3, rows);
}

TEST_CASE("a continuous Mat is a View") {
  const cv::Mat photo = numbered_photo(4, 5);
  CHECK(&Pixels(photo)(0, 3, 1, 2) == &photo.at<cv::Vec3b>(3, 1)[2]);
  CHECK(&cs::View<const std::uint8_t, cs::Shape<4, 5, 3>>(photo)(2, 4, 1) == &photo.at<cv::Vec3b>(2, 4)[1]);

  cv::Mat1f grey(4, 5);
  CHECK(&cs::View<float, cs::Nchw<1, 1, 4, 5>>(grey)(0, 0, 2, 3) == &grey(2, 3));
  cv::Mat column(10, 1, CV_32S);
  CHECK(&cs::View<std::int32_t, cs::Shape<10>>(column)[7] == &column.at<int>(7));
  cv::Mat blob(std::vector{2, 3, 4, 5}, CV_32F);
  CHECK(&cs::View<float, cs::Nchw<2, 3, 4, 5>>(blob)(1, 2, 0, 3) == &blob.at<float>(cv::Vec4i(1, 2, 0, 3)));
}

TEST_CASE("a region of a Mat is a StridedView in either layout") {
  cv::Mat region = numbered_photo(7, 9)(cv::Rect(2, 1, 5, 4));
  const cs::StridedView<std::uint8_t, Photo> interleaved(region);
  const cs::StridedView<std::uint8_t, cs::Nchw<1, 3, 4, 5>> planar(region);
  for (int y = 0; y < 4; ++y)
    for (int x = 0; x < 5; ++x)
      for (int c = 0; c < 3; ++c) {
        CHECK(&interleaved(0, y, x, c) == &region.at<cv::Vec3b>(y, x)[c]);
        CHECK(&planar(0, c, y, x) == &region.at<cv::Vec3b>(y, x)[c]);
      }
  CHECK(refusal(Pixels::try_from(region)).starts_with("along H, the stride is 27, and a View needs 15"));
}

TEST_CASE("a Mat that does not fit is refused") {
  const auto reason = [](const cv::Mat& mat) { return refusal(Pixels::try_from(mat)); };
  CHECK(reason(cv::Mat(5, 4, CV_8UC3)) == "along H, the container has 5, and the shape has 4.");
  CHECK(reason(cv::Mat(4, 5, CV_8UC4)) == "along C, the container has 4, and the shape has 3.");
  CHECK(reason(cv::Mat(4, 15, CV_8U)) == "along W, the container has 15, and the shape has 5.");
  CHECK(reason(cv::Mat(4, 5, CV_32FC3)) == "the Mat holds CV_32F where CV_8U is expected. Use convertTo.");
  CHECK(reason(cv::Mat(4, 5, CV_8SC3)) == "the Mat holds CV_8S where CV_8U is expected. Use convertTo.");
  CHECK(reason(cv::Mat()) == "the Mat is empty.");
  CHECK(reason(cv::Mat(std::vector(7, 2), CV_8U)) == "the container has 7 axes, and the shape has 4.");

  const cv::Mat photo = numbered_photo(4, 5);
  CHECK(!cs::View<const std::uint8_t, cs::Nchw<1, 3, 4, 5>>::try_from(photo));
  CHECK(!cs::StridedView<const std::uint8_t, cs::Shape<4, 5>>::try_from(photo));
  CHECK(!cs::View<const bool, Photo>::try_from(photo));
}

constexpr cs::Tensor brightest(cs::Tensor x) {
  return cs::reduce_max(cs::cast(x, cs::Element::float32), {cs::Axis::C});
}

TEST_CASE("a channels-first network reads a region of one Mat, and writes to one of another") {
  cs::cpu::Engine<cs::Network<brightest, cs::Of<std::uint8_t, cs::Nchw<1, 3, 4, 5>>>> engine;
  const cv::Mat photo = numbered_photo(7, 9);
  const cv::Rect area(2, 1, 5, 4);
  cv::Mat got = cv::Mat::zeros(7, 9, CV_32F);
  engine.run(photo(area), got(area));

  cv::Mat last_channel;
  cv::extractChannel(photo(area), last_channel, 2);
  cv::Mat expected = cv::Mat::zeros(7, 9, CV_32F);
  last_channel.convertTo(expected(area), CV_32F);
  CHECK(cv::norm(got, expected) == 0);
  test::check_aborts("argument 1: along H, the container has 7, and the shape has 4",
                     [&] { engine.run(photo, got(area)); });
}

TEST_CASE("a Mat's step is a pitch, and a temporary region takes a result") {
  cv::Mat1f canvas(4, 6, 0.0F);
  using Patch = cs::Nhwc<1, 2, 2, 1>;
  const cs::StridedView<float, Patch> corner(canvas.ptr<float>(), cs::Pitch{canvas.step});
  corner(0, 1, 1, 0) = 5;
  cs::copy_elements(corner, canvas(cv::Rect(3, 2, 2, 2)));
  CHECK(canvas(3, 4) == 5);
}

}  // namespace
