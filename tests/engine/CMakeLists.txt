add_doctest(plan UNOPTIMISED LABELS portable sanitized SOURCES plan_test.cpp)
add_doctest(engine LABELS portable kernels SOURCES apply_test.cpp engine_test.cpp)
add_doctest(conv LABELS kernels SOURCES conv_test.cpp)
add_doctest(no_allocation SOURCES no_allocation_test.cpp)
add_doctest(fast_math SOURCES fast_math_test.cpp)
target_compile_options(fast_math_test PRIVATE -ffast-math)
add_doctest(two_targets UNOPTIMISED SEPARATE SOURCES two_targets_test.cpp two_targets_other.cpp)

# Each build of CI takes other seeds, so that together they cover more graphs.
set(CONSTSHAPE_FIRST_SEED 0 CACHE STRING "The seed of the first random graph")
add_doctest(random_graph LABELS kernels SOURCES random_graph_test.cpp)
target_compile_definitions(random_graph_test PRIVATE FIRST_SEED=${CONSTSHAPE_FIRST_SEED} SEED_COUNT=24)
