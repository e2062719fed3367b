#include "recording.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "sampling.hpp"

namespace keywords {

Recording::Recording(std::string path)
    : path_(std::move(path)), file_(sf_open(path_.c_str(), SFM_READ, &info_), sf_close) {
  if (!file_) fail(std::string("it cannot be read as a sound file. ") + sf_strerror(nullptr));
  if (info_.samplerate < 8000 || info_.samplerate > 384000)
    fail("its rate is " + std::to_string(info_.samplerate) + " Hz. Save it at 8 to 384 kHz.");
  int error = 0;
  if (info_.samplerate != sample_rate) converter_.reset(src_new(SRC_SINC_MEDIUM_QUALITY, 1, &error));
  if (error != 0) fail(src_strerror(error));
}

void Recording::fail(const std::string& why) const { throw std::runtime_error(path_ + ": " + why); }

bool Recording::read(std::span<float> samples) {
  std::span<float> rest = samples;
  while (!rest.empty()) {
    if (unused_.empty() && !ended_) refill();
    std::size_t used = std::min(unused_.size(), rest.size());
    std::size_t made = used;
    if (converter_) {
      SRC_DATA block{};
      block.data_in = unused_.data();
      block.input_frames = std::ssize(unused_);
      block.data_out = rest.data();
      block.output_frames = std::ssize(rest);
      block.end_of_input = ended_ ? 1 : 0;
      block.src_ratio = double{sample_rate} / info_.samplerate;
      if (const int error = src_process(converter_.get(), &block); error != 0) fail(src_strerror(error));
      used = static_cast<std::size_t>(block.input_frames_used);
      made = static_cast<std::size_t>(block.output_frames_gen);
    } else {
      std::ranges::copy(unused_.first(used), rest.begin());
    }
    if (ended_ && made == 0) break;
    unused_ = unused_.subspan(used);
    rest = rest.subspan(made);
  }
  std::ranges::fill(rest, 0.0F);
  return rest.size() < samples.size();
}

void Recording::refill() {
  constexpr int block = 256;
  std::vector<float> frames(static_cast<std::size_t>(block * info_.channels));
  const sf_count_t count = sf_readf_float(file_.get(), frames.data(), block);
  if (sf_error(file_.get()) != 0) fail(std::string("it is damaged. ") + sf_strerror(file_.get()));
  mono_.resize(static_cast<std::size_t>(count));
  for (auto frame = frames.begin(); float& sample : mono_) {
    sample = std::accumulate(frame, frame + info_.channels, 0.0F) / static_cast<float>(info_.channels);
    frame += info_.channels;
    // One NaN would stay in the network's state for good.
    if (std::isnan(sample) || std::abs(sample) > 16) fail("it has samples far outside -1 to 1. Normalise it.");
  }
  unused_ = mono_;
  frames_read_ += count;
  ended_ = count == 0;
  if (ended_) check_end();
}

/// By a WAV file's header, which libsndfile corrects in silence. It is 0 if that gives no length in frames.
std::int64_t Recording::promised_frames() const {
  constexpr unsigned written_to_a_pipe = 0x7FFF0000;  // Such a writer cannot go back, and gives a huge length.
  const int bytes_per_second = sf_current_byterate(file_.get());
  const bool is_compressed = bytes_per_second <= 0 || bytes_per_second % (info_.samplerate * info_.channels) != 0;
  const SF_CHUNK_INFO name{"data", 4, 0, nullptr};
  const SF_CHUNK_ITERATOR* place = sf_get_chunk_iterator(file_.get(), &name);
  SF_CHUNK_INFO chunk{};
  if (is_compressed || place == nullptr || sf_get_chunk_size(place, &chunk) != 0) return 0;
  return chunk.datalen < written_to_a_pipe ? std::int64_t{chunk.datalen} / (bytes_per_second / info_.samplerate) : 0;
}

void Recording::check_end() const {
  const auto milliseconds = [&](std::int64_t frames) { return std::to_string(1000 * frames / info_.samplerate); };
  if (frames_read_ == 0) fail("it holds no samples.");
  if (const std::int64_t promised = promised_frames(); frames_read_ < promised)
    fail("it is cut short, after " + milliseconds(frames_read_) + " of " + milliseconds(promised) +
         " ms. Copy or save it again.");
}

}  // namespace keywords
