find_package(Boost REQUIRED CONFIG)  # Some tests call the compiler themselves.
find_package(doctest REQUIRED)
find_package(Threads REQUIRED)

set(CONSTSHAPE_REAL_MODELS "" CACHE PATH "A folder of deployed models, for the tests that are skipped without it")

add_library(test_main STATIC support/main.cpp)
target_link_libraries(test_main PUBLIC constshape::constshape doctest::doctest Threads::Threads)
target_include_directories(test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_main PUBLIC CONSTSHAPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# add_doctest(name [UNOPTIMISED] [SEPARATE] [LABELS label...] SOURCES file...)
# The files are compiled as one, since the headers are most of their cost, unless they must be SEPARATE.
# UNOPTIMISED is for tests that run no kernel: they build several times faster.
# The labels say which builds of full.sh run the test too: `portable` the other compilers, `kernels` the other
# instruction sets and the sanitizers, `sanitized` the sanitizers, and `narrow` a 32-bit size_t.
function(add_doctest name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "UNOPTIMISED;SEPARATE" "" "SOURCES;LABELS")
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE test_main)
  list(LENGTH arg_SOURCES count)
  if(count GREATER 1 AND NOT arg_SEPARATE)
    set_target_properties(${name}_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()
  if(arg_UNOPTIMISED)
    target_compile_options(${name}_test PRIVATE -O0)
  endif()
  add_test(NAME ${name} COMMAND ${name}_test)
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS "${arg_LABELS}")
  foreach(label IN LISTS arg_LABELS)
    if(NOT TARGET ${label}_tests)
      add_custom_target(${label}_tests)
    endif()
    add_dependencies(${label}_tests ${name}_test)
  endforeach()
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
