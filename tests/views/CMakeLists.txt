add_doctest(views UNOPTIMISED LABELS portable sanitized narrow
            SOURCES containers_test.cpp engines_test.cpp regions_test.cpp strided_test.cpp)

if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  set(includes "$<TARGET_PROPERTY:constshape::constshape,INTERFACE_INCLUDE_DIRECTORIES>")
  add_test(NAME dangling_views COMMAND_EXPAND_LISTS
    COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -Xclang -verify "-I$<JOIN:${includes},;-I>"
            ${CMAKE_CURRENT_SOURCE_DIR}/errors/dangling.cpp)
  set_tests_properties(dangling_views PROPERTIES LABELS portable)
endif()

if(NOT CONSTSHAPE_FULL_TESTS)
  return()
endif()

# The real libraries. Debian's package of OpenCV's core module has no CMake files.
find_package(Eigen3 3.4 REQUIRED CONFIG)
find_path(OPENCV_INCLUDE_DIR opencv2/core.hpp PATH_SUFFIXES opencv4 REQUIRED)
find_library(OPENCV_CORE_LIBRARY opencv_core REQUIRED)
add_library(other_arrays INTERFACE)
target_include_directories(other_arrays SYSTEM INTERFACE ${OPENCV_INCLUDE_DIR})
target_link_libraries(other_arrays INTERFACE Eigen3::Eigen ${OPENCV_CORE_LIBRARY})

add_doctest(other_arrays UNOPTIMISED SOURCES eigen_test.cpp opencv_test.cpp)
target_link_libraries(other_arrays_test PRIVATE other_arrays)

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
set(boost "$<TARGET_PROPERTY:Boost::headers,INTERFACE_INCLUDE_DIRECTORIES>")
set(others "$<TARGET_PROPERTY:other_arrays,INTERFACE_INCLUDE_DIRECTORIES>")  # As system headers: they have warnings.
add_test(NAME other_arrays_errors COMMAND_EXPAND_LISTS
  COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/tests/errors/check.py
          --compiler "'${CMAKE_CXX_COMPILER}' -isystem '$<JOIN:${others},' -isystem '>'"
          --cases ${CMAKE_CURRENT_SOURCE_DIR}/errors/other_arrays.cpp "--include=$<JOIN:${boost},;--include=>")

add_test(NAME std_mdspan COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/std_mdspan.sh)
set_tests_properties(std_mdspan PROPERTIES SKIP_RETURN_CODE 77)

find_path(CUDA_MDSPAN_DIR cuda/std/mdspan HINTS ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES} PATH_SUFFIXES cccl NO_CACHE)
if(CONSTSHAPE_CUDA AND CUDA_MDSPAN_DIR)
  add_doctest(cuda_mdspan UNOPTIMISED SOURCES mdspan_test.cpp)
  target_compile_definitions(cuda_mdspan_test PRIVATE CUDA_MDSPAN)
  target_include_directories(cuda_mdspan_test SYSTEM PRIVATE ${CUDA_MDSPAN_DIR} ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
endif()
