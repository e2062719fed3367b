#pragma once

#include "ir/source.hpp"

namespace constshape::tool::ir {

/// Puts each operation after those that it reads, and drops the operations and the states that no output needs. Then
/// it counts the readers of each slot, and finds those that vary. Refuses a cycle.
void put_in_order(Source& source);

/// Its outputs, and the next values of its states.
std::vector<Id> results_of(const Source& source);

/// Its inputs, and all that its branches read.
std::vector<Id> reads_of(const Operation& operation);

}  // namespace constshape::tool::ir
