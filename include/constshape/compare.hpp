#pragma once

// Finds the first layer that differs from the framework that trained the network.

#include <constshape/constshape.hpp>

#include <constshape/compare/compare.hpp>
