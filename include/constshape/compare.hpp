#pragma once

// Finds the first layer that differs from the framework that trained the network.

#include <constshape/config/hide_macros.hpp>

#include <constshape/constshape.hpp>

#include <constshape/compare/compare.hpp>

#include <constshape/config/restore_macros.hpp>
