#pragma once

// A sound file, as the samples of one microphone at the network's rate. None of it is part of constshape.

#include <samplerate.h>
#include <sndfile.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace keywords {

/// It mixes the channels, and converts the rate. A file that it cannot use is a `std::runtime_error`.
class Recording {
 public:
  /// "-" is the standard input.
  explicit Recording(std::string path);

  /// Gives false at the end. Zeros fill the last samples up.
  bool read(std::span<float> samples);

 private:
  [[noreturn]] void fail(const std::string& why) const;
  /// Reads the next block into `mono_`, which is empty at the end.
  void refill();
  std::int64_t promised_frames() const;
  void check_end() const;

  std::string path_;
  SF_INFO info_{};
  std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> file_;
  std::unique_ptr<SRC_STATE, SRC_STATE* (*)(SRC_STATE*)> converter_{nullptr, src_delete};
  std::vector<float> mono_;
  std::span<const float> unused_;  ///< Of `mono_`.
  std::int64_t frames_read_ = 0;
  bool ended_ = false;
};

}  // namespace keywords
