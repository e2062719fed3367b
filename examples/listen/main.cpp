// Listens to a sound file for "yes" and "no", a hop at a time, as it would to a microphone.

#include <constshape/cpu.hpp>
#include <constshape/io.hpp>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

#include "decider.hpp"
#include "network.hpp"
#include "recording.hpp"

namespace {

using keywords::Live;

void listen_to(keywords::Recording& recording, bool prints_scores) {
  cs::Weights<keywords::Clip> weights;
  if (const cs::Status status = cs::load_weights(weights, DATA_FOLDER "/weights.safetensors", cs::Source::pytorch);
      !status)
    throw std::runtime_error(status.message());
  cs::cpu::Engine<Live> engine(weights);

  keywords::Decider decider;
  cs::Buffer<float, Live::Input> samples;
  cs::Buffer<float, Live::Output> scores;
  for (int silent = 0; recording.read(samples) || silent++ < keywords::hops_after_the_end;) {
    engine.run(samples, scores);
    const char* word = decider.take(scores);
    if (prints_scores && decider.is_warm())
      std::printf("%.6f %.6f %.6f\n", double{scores[0]}, double{scores[1]}, double{scores[2]});
    if (!prints_scores && word != nullptr) std::cout << decider.milliseconds() << " ms: " << word << '\n' << std::flush;
  }
  if (!prints_scores)
    std::cout << "listened to " << decider.milliseconds() << " ms in hops of " << Live::hop << " samples, with "
              << Live::state_bytes << " bytes of state\n";
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<std::string> files(argv + 1, argv + argc);
  const bool prints_scores = std::erase(files, "--scores") > 0;
  if (files.empty()) files.emplace_back(DATA_FOLDER "/yes_maybe_no.wav");
  if (files.size() > 1 || (files[0].starts_with('-') && files[0] != "-")) {
    std::cerr << "usage: listen [--scores] [FILE]\n";
    return 2;
  }
  keywords::Recording recording(files[0]);
  listen_to(recording, prints_scores);
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
