// Runs on the host, and turns a sound file into what a microphone would give the firmware: samples of 16 bits.

#include <algorithm>
#include <cmath>
#include <exception>
#include <iostream>

#include "../recording.hpp"
#include "../sampling.hpp"

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: listen_microphone FILE >microphone.pcm\n";
    return 2;
  }
  keywords::Recording recording(argv[1]);
  for (float samples[keywords::hop]; recording.read(samples);)
    for (const float sample : samples) {
      const long level = std::clamp(std::lround(sample * 32768), -32768L, 32767L);
      std::cout.put(static_cast<char>(level)).put(static_cast<char>(level >> 8));
    }
  return std::cout.flush() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
