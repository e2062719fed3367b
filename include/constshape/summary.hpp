#pragma once

// A network's layers, costs and findings, as text, Markdown or JSON.

#include <constshape/constshape.hpp>

#include <constshape/report/summary.hpp>
#include <constshape/report/summary_json.hpp>
