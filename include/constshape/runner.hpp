#pragma once

// A command-line program that runs a network on npy files: cpu::run_command_line.
//
// Most of it does not depend on the network. To compile that part only once, define CONSTSHAPE_SEPARATE_RUNNER, and
// include <constshape/runner/separate.hpp> in one other file that has the same flags.

#include <constshape/config/hide_macros.hpp>

#include <constshape/constshape.hpp>

#include <constshape/runner/command_line.hpp>

#ifndef CONSTSHAPE_SEPARATE_RUNNER
#include <constshape/runner/run.hpp>
#endif

#include <constshape/config/restore_macros.hpp>
