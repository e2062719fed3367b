// Runs on the host, and writes weights.hpp from the file that train.py saved.

#include <constshape/io.hpp>

#include <iostream>

#include "../network.hpp"

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: listen_embed data/weights.safetensors firmware/weights.hpp\n";
    return 2;
  }
  cs::Weights<keywords::Live> weights;
  cs::Status status = cs::load_weights(weights, argv[1], cs::Source::pytorch);
  if (status) status = cs::embed_weights(weights, argv[2], "keywords::weights");
  if (!status) std::cerr << status.message() << "\n";
  return status ? 0 : 1;
}
