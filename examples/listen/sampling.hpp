#pragma once

namespace keywords {

/// In hertz. The network knows no other.
inline constexpr int sample_rate = 16000;
/// The samples that arrive at a time: 20 ms.
inline constexpr int hop = 320;

}  // namespace keywords
