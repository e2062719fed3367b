add_doctest(int8 UNOPTIMISED LABELS sanitized SOURCES fingerprint_test.cpp recorded_test.cpp recurrent_test.cpp refusals_test.cpp uint8_edge_test.cpp
  weights_test.cpp)

add_doctest(int8_random_graph SOURCES random_graph_test.cpp)
target_compile_definitions(int8_random_graph_test PRIVATE FIRST_SEED=${CONSTSHAPE_FIRST_SEED} SEED_COUNT=5)
