// It is built without OpenMP.

#include "threads_other.hpp"

int threads_without_openmp() { return cs::cpu::Engine<Rectifier>(cs::Weights<Rectifier>(), {.threads = 2}).threads(); }
