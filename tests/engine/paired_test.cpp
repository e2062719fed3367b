// Winograd's inner product. Only Zen 3 and later, and the builds with generic lanes, choose it; elsewhere these cases
// check the direct kernel.

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "kernel_check.hpp"

namespace {
namespace paired {

#ifdef CONSTSHAPE_DETAIL_SPARE_ADDERS
constexpr std::string_view kernel = "paired";
#else
constexpr std::string_view kernel;
#endif

constexpr std::size_t rows = 12;
constexpr std::size_t terms = 192;
constexpr std::size_t units = 128;

constexpr cs::Tensor unbiased(cs::Tensor x) { return cs::dense("dense", x, {.units = units, .bias = false}); }

/// A dense layer whose inputs and weights start as normal noise.
struct Trial {
  using Net = cs::Network<unbiased, cs::Shape<rows, terms>>;

  cs::Weights<Net> weights;
  test::Heap<Net::Input> input;

  Trial() {
    std::mt19937 random(1);  // NOLINT(cert-msc32-c, cert-msc51-cpp): a test repeats itself
    std::normal_distribution<float> normal;
    for (float& value : weights.values()) value = normal(random) / 16;
    for (float& value : input.values) value = normal(random);
  }

  /// `change(value, term, unit or row)` gives the new value.
  Trial& with_weights(const auto& change) {
    for (std::size_t i = 0; float& w : weights.values()) w = change(w, i / units, i % units), ++i;
    return *this;
  }
  Trial& with_inputs(const auto& change) {
    for (std::size_t i = 0; float& x : input.values) x = change(x, i % terms, i / terms), ++i;
    return *this;
  }

  template <class... Extras>
  std::vector<float> result() const {
    test::Heap<Net::Output> output;
    test::TaskByTask<Net, Extras...>(weights).run(input, output);
    return output.values;
  }

  /// Each result must be right to the size of its own terms, as a plain sum is.
  void check() const {
    const std::vector<float> got = result();
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < got.size(); ++i) {
      double sum = 0;
      double size = 0;
      for (std::size_t k = 0; k < terms; ++k) {
        const double term = double{input.values[i / units * terms + k]} * weights.values()[k * units + i % units];
        sum += term;
        size += std::abs(term);
      }
      const bool same = std::isnan(sum) ? std::isnan(got[i]) : got[i] == sum;
      wrong += same || (std::isfinite(sum) && std::abs(got[i] - sum) <= 2e-6 * size) ? 0 : 1;
    }
    CHECK(wrong == 0);
  }
};

constexpr cs::Tensor block(cs::Tensor x, cs::Tensor shortcut) {
  return cs::gelu(cs::dense("dense", x, {.units = 139}) + shortcut);
}

constexpr cs::Tensor strided(cs::Tensor x) {
  return cs::conv("conv", x, cs::TfSame{}, {.filters = 160, .kernel = 3, .stride = 2});
}

}  // namespace paired
}  // namespace

using paired::Trial;

TEST_CASE("pairs: terms, rows and filters that fill no whole tile, with a residual added in place") {
  test::check_kernel<paired::block, cs::Shape<2, 13, 309>, cs::Shape<2, 13, 139>>(paired::kernel);
}

TEST_CASE("pairs: windows are gathered, in several bands") {
  test::check_kernel<paired::strided, cs::Nhwc<2, 11, 9, 330>>(paired::kernel);
  test::check_kernel<paired::strided, cs::Nwc<1, 21, 100>>(paired::kernel);
}

TEST_CASE("pairs are taken for ordinary values, and NoWinograd keeps a layer direct") {
  CHECK(test::last_kernel<Trial::Net, cs::cpu::NoWinograd> == "pointwise");
  Trial().check();
  // The same weights with the same terms in the same order, but for one row that sends its tile the direct way.
  const auto spoil = [](float x, std::size_t /*term*/, std::size_t row) { return row == 0 ? 0 : x; };
  const auto second_row = [](const std::vector<float>& all) {
    return std::vector(all.begin() + paired::units, all.begin() + 2 * paired::units);
  };
  CHECK((second_row(Trial().result()) != second_row(Trial().with_inputs(spoil).result())) == !paired::kernel.empty());
}

TEST_CASE("pairs: rows, filters and channels of any scale") {
  const auto scale = [](std::size_t i) { return std::pow(10.0F, static_cast<float>(i % 13) - 6); };
  Trial().with_inputs([&](float x, std::size_t, std::size_t row) { return x * scale(row) * scale(row); }).check();
  Trial().with_weights([&](float w, std::size_t, std::size_t unit) { return w * scale(unit); }).check();
  Trial().with_inputs([&](float x, std::size_t k, std::size_t) { return x * scale(k); }).check();
  Trial()
      .with_inputs([&](float x, std::size_t k, std::size_t) { return x * scale(k); })
      .with_weights([&](float w, std::size_t k, std::size_t) { return w / scale(k); })
      .check();
  for (const float extreme : {1e-30F, 1e30F}) {
    Trial().with_inputs([&](float x, std::size_t, std::size_t) { return x * extreme; }).check();
    Trial().with_weights([&](float w, std::size_t, std::size_t unit) { return unit == 5 ? w * extreme : w; }).check();
  }
}

TEST_CASE("pairs: values of one sign, and dead filters and channels") {
  const auto positive = [](float x, std::size_t, std::size_t) { return std::abs(x) + 1; };
  Trial().with_inputs(positive).with_weights(positive).check();
  Trial()
      .with_weights([](float w, std::size_t k, std::size_t unit) { return k % 5 == 0 || unit % 3 == 0 ? 0 : w; })
      .with_inputs([](float x, std::size_t k, std::size_t) { return k % 5 == 0 ? 1e30F : x; })
      .check();
}

TEST_CASE("pairs: large inputs that meet small weights spoil nothing") {
  for (const std::size_t large : {1U, 7U, 8U, 40U, 96U}) {
    for (const float small : {0.0F, 1e-5F}) {
      INFO(large, " inputs, and weights of ", small);
      Trial()
          .with_inputs([&](float x, std::size_t k, std::size_t) { return k < large ? x * 1e5F : x; })
          .with_weights(
              [&](float w, std::size_t k, std::size_t unit) { return k < large && unit == 77 ? w * small : w; })
          .check();
    }
  }
  Trial().with_weights([](float, std::size_t k, std::size_t unit) { return k == unit ? 1.0F : 0.0F; }).check();
}

TEST_CASE("pairs: a few equal large inputs that all meet small weights spoil nothing") {
  for (const float small : {0.0F, 1e-5F}) {
    Trial()
        .with_inputs([](float x, std::size_t k, std::size_t) { return k < 8 ? 1e5F : x; })
        .with_weights([&](float w, std::size_t k, std::size_t unit) { return k < 8 && unit == 77 ? w * small : w; })
        .check();
  }
  Trial()
      .with_inputs([](float x, std::size_t k, std::size_t) { return k < 16 ? 1e6F : x; })
      .with_weights([](float w, std::size_t k, std::size_t) { return k < 16 ? w * 1e-20F : w; })
      .check();
}

TEST_CASE("pairs: scaling overflows nowhere that a plain sum does not") {
  constexpr float no_data = std::numeric_limits<float>::lowest();
  Trial()
      .with_inputs([](float x, std::size_t k, std::size_t row) { return k == 3 && row == 7 ? no_data : x; })
      .with_weights([](float w, std::size_t k, std::size_t unit) { return unit == 5 && k != 3 ? w * 1e4F : w; })
      .check();
  Trial()
      .with_inputs([](float x, std::size_t k, std::size_t) { return k == 3 ? 1e30F : x; })
      .with_weights([](float w, std::size_t k, std::size_t unit) { return unit == 5 && k != 3 ? w * 1e14F : w; })
      .check();
}

TEST_CASE("pairs: an infinity or a NaN reaches only its own row or filter") {
  for (const float odd : {std::numeric_limits<float>::infinity(), std::nanf("")}) {
    Trial().with_inputs([&](float x, std::size_t k, std::size_t row) { return k == 3 && row == 7 ? odd : x; }).check();
    Trial()
        .with_weights([&](float w, std::size_t k, std::size_t unit) { return k == 3 && unit == 7 ? odd : w; })
        .check();
  }
}
