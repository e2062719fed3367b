#pragma once

// The summaries, the HTML report of a network, and the picture of a sliding window.

#include <constshape/config/prologue.hpp>

#include <constshape/summary.hpp>

#include <constshape/report/html.hpp>
#include <constshape/report/window_svg.hpp>

#include <constshape/config/epilogue.hpp>
