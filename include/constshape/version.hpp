#pragma once

// The build reads its version from these lines.
// NOLINTBEGIN(modernize-macro-to-enum): they are for #if.
/// `CONSTSHAPE_VERSION_MAJOR`, `CONSTSHAPE_VERSION_MINOR` and `CONSTSHAPE_VERSION_PATCH` are the release's numbers.
#define CONSTSHAPE_VERSION_MAJOR 0
#define CONSTSHAPE_VERSION_MINOR 1
#define CONSTSHAPE_VERSION_PATCH 0
// NOLINTEND(modernize-macro-to-enum)

/// For comparisons: release 1.2.3 is 10203.
#define CONSTSHAPE_VERSION \
  (CONSTSHAPE_VERSION_MAJOR * 10000 + CONSTSHAPE_VERSION_MINOR * 100 + CONSTSHAPE_VERSION_PATCH)
