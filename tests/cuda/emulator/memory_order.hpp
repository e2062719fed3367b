#pragma once

// Between the scheduler of threads and the memory that they see late.

namespace emulator {

bool is_shared(const void* address);

/// By the running block.
unsigned barriers_passed();

void end_block();
void end_grid();

}  // namespace emulator
