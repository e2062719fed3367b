#pragma once

// A network's layers, costs and findings, as text, Markdown or JSON.

#include <constshape/config/hide_macros.hpp>

#include <constshape/constshape.hpp>

#include <constshape/report/summary.hpp>
#include <constshape/report/summary_json.hpp>

#include <constshape/config/restore_macros.hpp>
