#pragma once

// What a review's queries give after an error. These pass every assertion, so that no second error follows.

#include <constshape/shape/layout.hpp>
#include <constshape/shape/unknown_value.hpp>

namespace constshape::detail::stand_in {

/// Has the members of every kind of facts.
template <class Count = UnknownCount>
struct UnknownFacts : UnknownValue<Count> {
  static constexpr Count index = unknown_count, layers = index, parameters = index, statistics = index, macs = index,
                         weight_bytes = index, flash_bytes = index, output_bytes = index, live_bytes = index,
                         arena_bytes = index, state_bytes = index, peak_bytes = index, size = index, stride = index,
                         offset = index, kernel = index, dilation = index, pad_before = index, pad_after = index,
                         rank = index, line = index;
  static constexpr UnknownValue<Count> name{}, sort{}, policy{}, input{}, output{}, element{}, exact{}, before{},
      after{}, output_padding{}, crop_after{}, count_include_pad{}, kind{}, layer{}, axis{}, message{}, file{};

  constexpr UnknownFacts window(auto /*axis*/) const { return {}; }
  constexpr Count centre() const { return unknown_count; }
  constexpr UnknownValue<Count> severity() const { return {}; }
  constexpr UnknownValue<Count> text() const { return {}; }
  constexpr UnknownValue<Count> reason() const { return {}; }
};

template <class Count = UnknownCount>
struct UnknownLayer : UnknownFacts<Count> {
  static constexpr UnknownFacts<Count> where{}, windows[max_spatial_rank]{};
};

template <class Count = UnknownCount>
struct UnknownTotals : UnknownFacts<Count> {
  static constexpr UnknownLayer<Count> peak{};
};

/// A loop over it sees real items, so that its body compiles, and none of them.
template <class Item>
struct UnknownList : UnknownValue<> {
  constexpr const Item* begin() const { return nullptr; }
  constexpr const Item* end() const { return nullptr; }
  constexpr UnknownLayer<> operator[](auto /*index*/) const { return {}; }
  constexpr UnknownLayer<> front() const { return {}; }
  constexpr UnknownLayer<> back() const { return {}; }
  constexpr UnknownCount count(const auto&... /*which*/) const { return unknown_count; }
};

}  // namespace constshape::detail::stand_in
