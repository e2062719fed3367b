#pragma once

// From the scores of each hop to decisions. The host and the firmware share it.

#include <cstdint>

#include "network.hpp"

namespace keywords {

/// The network knows a word only once it has ended, so silence follows a file's last sample.
inline constexpr int hops_after_the_end = 15;

class Decider {
 public:
  /// Gives the word that this hop decides on, or null. A word's score must fall again before it counts twice.
  const char* take(const auto& scores) {
    ++hops_;
    if (!is_warm()) return nullptr;
    if (scores[0] > 0.5F) waiting_ = true;  // That is the score for anything else.
    const char* word = scores[1] >= threshold ? "yes" : (scores[2] >= threshold ? "no" : nullptr);
    if (word == nullptr || !waiting_) return nullptr;
    waiting_ = false;
    return word;
  }

  /// Whether the last scores were those of a whole frame.
  bool is_warm() const { return hops_ > Live::warm_up; }
  /// Of the samples so far.
  std::int64_t milliseconds() const { return hops_ * Live::hop * 1000 / sample_rate; }

 private:
  static constexpr float threshold = 0.8F;

  std::int64_t hops_ = 0;
  bool waiting_ = true;
};

}  // namespace keywords
