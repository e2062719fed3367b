#pragma once

// The summaries, the HTML report of a network, and the picture of a sliding window.

#include <constshape/config/hide_macros.hpp>

#include <constshape/summary.hpp>

#include <constshape/report/html.hpp>
#include <constshape/report/window_svg.hpp>

#include <constshape/config/restore_macros.hpp>
