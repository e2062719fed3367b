#pragma once

#include <constshape/cpu.hpp>

namespace cs = constshape;

constexpr cs::Tensor rectifier(cs::Tensor x) { return cs::relu(x); }
using Rectifier = cs::Network<rectifier, cs::Nc<1, 4>>;

int threads_without_openmp();
