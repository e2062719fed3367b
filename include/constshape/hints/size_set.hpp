#pragma once

#include <constshape/diagnostics/text.hpp>
#include <constshape/shape/checked.hpp>

#include <cstdint>
#include <optional>

namespace constshape {

namespace detail {
class PatternSearch;
}  // namespace detail

/// Sizes along one axis that repeat, such as "32k + 1, from 33".
class SizeSet {
 public:
  static constexpr int max_period = 3072;  ///< The longest pattern that it holds.

  std::int64_t first = 0;              ///< The smallest, or 0 if there are none.
  std::optional<std::int64_t> last{};  ///< The largest, if there is one.
  std::int64_t period = 1;             ///< Between those two, the pattern repeats after this many sizes.

  constexpr bool empty() const { return first == 0; }

  /// Whether `size` is one of them.
  constexpr bool contains(std::int64_t size) const {
    return !empty() && size >= first && size <= last.value_or(size) && in_pattern(size);
  }

  /// Whether it is known if `size` works. If a block reads an extent that changes with the size, that is so only for
  /// the sizes that were traced, and all the other members speak of those alone.
  constexpr bool covers(std::int64_t size) const {
    return traced_to_ == 0 || size < 1 || (size >= traced_from_ && size <= traced_to_);
  }

  /// `at_least` gives the smallest that is no smaller than `size`, and `at_most` the largest that is no larger.
  constexpr std::optional<std::int64_t> at_least(std::int64_t size) const {
    return nearest(detail::larger(size, first), 1);
  }
  constexpr std::optional<std::int64_t> at_most(std::int64_t size) const {
    return nearest(detail::smaller(size, last.value_or(size)), -1);
  }

  /// Those from `low` to `high`.
  constexpr SizeSet between(std::int64_t low, std::int64_t high) const {
    const std::optional<std::int64_t> lowest = at_least(low);
    const bool any = lowest && *lowest <= high;
    SizeSet part = *this;
    part.first = any ? *lowest : 0;
    part.last = any ? at_most(high) : std::optional<std::int64_t>();
    return part;
  }

  /// "32k + 1, from 33", "4k or 4k + 3, from 4 to 640", "193 to 224", "any from 8", "only 224" or "none".
  /// If it does not cover every size, it ends as in "only 32 (traced from 1 to 160)".
  constexpr Text<256> text() const {
    Text<256> words = members();
    return traced_to_ == 0 ? words : words << " (traced from " << traced_from_ << " to " << traced_to_ << ")";
  }

 private:
  friend class detail::PatternSearch;

  constexpr Text<256> members() const {
    Text<256> words;
    if (empty()) return words << "none";
    if (last == first) return words << "only " << first;
    if (period > 1)
      words << remainders() << ", from ";
    else if (!last)
      words << "any from ";
    words << first;
    return last ? words << " to " << *last : words;
  }

  constexpr bool in_pattern(std::int64_t size) const {
    return (bits_[size % period / 64] >> size % period % 64 & 1U) != 0;
  }
  constexpr void add_to_pattern(std::int64_t size) {
    bits_[size % period / 64] |= std::uint64_t{1} << size % period % 64;
  }

  constexpr std::optional<std::int64_t> nearest(std::int64_t size, int direction) const {
    for (; !empty() && size >= first && size <= last.value_or(INT64_MAX - 1); size += direction)
      if (in_pattern(size)) return size;
    return std::nullopt;
  }

  constexpr Text<160> remainders() const {
    Text<160> words;
    const auto term = [&](std::int64_t remainder) {
      words << period << "k";
      if (remainder > 0) words << " + " << remainder;
    };
    for (std::int64_t start = 0, end = 0; start < period; start = end + 1) {
      for (end = start; end < period && in_pattern(end);) ++end;
      if (end == start) continue;
      if (words.size() > 120) return words << " and others";
      words << (words.size() > 0 ? " or " : "");
      term(start);
      if (end - start == 1) continue;
      words << (end - start == 2 ? " or " : " to ");
      term(end - 1);
    }
    return words;
  }

  std::int64_t traced_from_ = 0;
  std::int64_t traced_to_ = 0;             ///< 0 if it covers every size.
  std::uint64_t bits_[max_period / 64]{};  ///< One for each remainder.
};

}  // namespace constshape
