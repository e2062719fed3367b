#pragma once

// Stands in for the toolkit's header. A copy lands only when its own thread waits for it, and until then its
// destination reads as NaN.

#include <cstddef>

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): CUDA's names
void __pipeline_memcpy_async(void* to_shared, const void* from_global, std::size_t bytes);
void __pipeline_commit();
void __pipeline_wait_prior(std::size_t batches);
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
