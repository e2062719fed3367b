# Each build of CI takes other seeds, so that together they cover more networks.
add_doctest(stream_derivation UNOPTIMISED LABELS sanitized SOURCES derivation_test.cpp)
target_compile_definitions(stream_derivation_test PRIVATE FIRST_SEED=${CONSTSHAPE_FIRST_SEED} SEED_COUNT=100)
add_doctest(stream_engines UNOPTIMISED LABELS kernels SOURCES engines_test.cpp state_test.cpp)
target_compile_definitions(stream_engines_test PRIVATE FIRST_SEED=${CONSTSHAPE_FIRST_SEED} ENGINE_SEEDS=3)
