#pragma once

// A float sum of n terms, added one by one, can be wrong by n parts in 50 million: by 1% for a million equal values.
// So a long sum is made of short ones. Unlike a compensated sum, that survives infinities and -ffast-math.

#include <constshape/shape/host_device.hpp>

#include <cstdint>

namespace constshape::detail {

/// How many terms make one part of a long sum.
inline constexpr int part_terms = 256;

/// A sum of at most `Terms` values of a type that has `+=`.
template <class T, std::int64_t Terms, bool InParts = (Terms > part_terms)>
class LongSum {
 public:
  CONSTSHAPE_DETAIL_MAY_CALL_HOST
  CONSTSHAPE_DETAIL_FORMULA void add(const T& term) { sum_ += term; }
  CONSTSHAPE_DETAIL_FORMULA T total() const { return sum_; }

 private:
  T sum_{};
};

template <class T, std::int64_t Terms>
class LongSum<T, Terms, true> {
 public:
  CONSTSHAPE_DETAIL_MAY_CALL_HOST
  CONSTSHAPE_DETAIL_FORMULA void add(const T& term) {
    part_ += term;
    if (++terms_ < part_terms) return;
    parts_.add(part_);
    part_ = T{};
    terms_ = 0;
  }

  CONSTSHAPE_DETAIL_MAY_CALL_HOST
  CONSTSHAPE_DETAIL_FORMULA T total() const {
    T sum = parts_.total();
    sum += part_;
    return sum;
  }

 private:
  T part_{};
  int terms_ = 0;
  LongSum<T, Terms / part_terms> parts_;
};

/// Parts cost a convolution registers, so it does without up to a 3x3 window of 512 channels. Such a sum is within
/// 1e-4 even if all of its products are equal.
inline constexpr int longest_sum = 4608;

CONSTSHAPE_HOST_DEVICE constexpr bool is_long_product(std::int64_t products) { return products > longest_sum; }

/// The same as a `LongSum`, for a convolution that adds one product at a time.
template <class T, std::int64_t Products>
using ProductSum = LongSum<T, Products, is_long_product(Products)>;

}  // namespace constshape::detail
