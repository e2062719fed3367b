# The random int8 graphs run these kernels optimised.
add_doctest(vectors UNOPTIMISED LABELS kernels SOURCES vectors_test.cpp)

if(CMAKE_CXX_FLAGS MATCHES "CONSTSHAPE_DETAIL_LANES=16")
  # The build that runs AVX-512's float tiles runs its VNNI kernels too.
  target_compile_definitions(vectors_test PRIVATE CONSTSHAPE_DETAIL_INT8_LANES=16 CONSTSHAPE_DETAIL_INT8_DOT
    CONSTSHAPE_DETAIL_X86_STAND_INS="vectors/x86_stand_ins.hpp")
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND CONSTSHAPE_SANITIZE)
  # So that AVX2's kernels are also tested on a processor that has better.
  target_compile_options(vectors_test PRIVATE -mno-avx512f -mno-avxvnni)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64" AND CMAKE_CROSSCOMPILING)
  target_compile_definitions(vectors_test PRIVATE EXPECTED_INSTRUCTION_SET="neon")
  add_doctest(vectors_dotprod LABELS kernels SOURCES vectors_test.cpp)
  target_compile_options(vectors_dotprod_test PRIVATE -march=armv8.2-a+dotprod)
  target_compile_definitions(vectors_dotprod_test PRIVATE EXPECTED_INSTRUCTION_SET="neon_dotprod")
endif()

if(CONSTSHAPE_FULL_TESTS) # The engine with no vectors, in int8 and float.
  add_doctest(no_extensions UNOPTIMISED
    SOURCES vectors_test.cpp ${PROJECT_SOURCE_DIR}/tests/engine/random_graph_test.cpp)
  target_compile_definitions(no_extensions_test PRIVATE CONSTSHAPE_NO_EXTENSIONS EXPECTED_INSTRUCTION_SET="scalar"
    FIRST_SEED=500 SEED_COUNT=12)
endif()

# full.sh compiles this itself. It is here so that clang-tidy has a command for it.
add_library(vectors_instantiate OBJECT EXCLUDE_FROM_ALL instantiate.cpp)
target_link_libraries(vectors_instantiate PRIVATE test_main)
