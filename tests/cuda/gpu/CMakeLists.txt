# The test bodies and the benchmark, for a GPU. This is a project of its own, which tests/gpu.sh builds, so that it
# needs nothing but CUDA and the headers of Boost and doctest.
cmake_minimum_required(VERSION 3.22)
cmake_path(SET root NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../../..)
include(${root}/tools/cmake/constshape-nvcc.cmake)
project(constshape_gpu_tests LANGUAGES CXX CUDA)
enable_testing()

set(MULTIPROCESSORS 16 CACHE STRING "How many multiprocessors the benchmark's tiles are for")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CUDA_STANDARD 20)
include_directories(${root}/include ${root}/tests ${root}/examples)
include_directories(SYSTEM ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
add_compile_definitions(CONSTSHAPE_SOURCE_DIR="${root}")
add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-lineinfo>)  # For compute-sanitizer's reports.

add_library(gpu_main OBJECT main.cpp)
add_custom_target(tests)

function(add_gpu_test name)
  set_source_files_properties(../${name}_test.cpp PROPERTIES LANGUAGE CUDA)
  add_executable(${name}_test ../${name}_test.cpp ${ARGN})
  target_link_libraries(${name}_test PRIVATE gpu_main)
  add_dependencies(tests ${name}_test)
  add_test(NAME ${name} COMMAND ${name}_test)
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

foreach(name ops int8 random_graph engine gemm kernels dp4a)
  add_gpu_test(${name})
endforeach()

find_package(ZLIB QUIET)
if(ZLIB_FOUND)
  add_gpu_test(fashion ${root}/examples/fashion_mnist/test_set.cpp)
  target_link_libraries(fashion_test PRIVATE ZLIB::ZLIB)
else()
  add_test(NAME fashion COMMAND ${CMAKE_COMMAND} -E echo "skipped, since zlib is not installed")
  set_tests_properties(fashion PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
endif()

set(library_folders ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES})
list(FILTER library_folders EXCLUDE REGEX "stubs$")
# pip's cuDNN has no name without a version.
find_path(CUDNN_INCLUDE_DIR cudnn.h HINTS ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
find_library(CUDNN_LIBRARY NAMES cudnn libcudnn.so.9 HINTS ${library_folders})
find_library(CUBLAS_LIBRARY cublas HINTS ${library_folders})
if(CUDNN_INCLUDE_DIR AND CUDNN_LIBRARY AND CUBLAS_LIBRARY)
  add_executable(benchmark benchmark.cu subjects.cu)
  target_include_directories(benchmark SYSTEM PRIVATE ${CUDNN_INCLUDE_DIR})
  target_link_libraries(benchmark PRIVATE ${CUDNN_LIBRARY} ${CUBLAS_LIBRARY})
  # CMake leaves the toolkit's own folder out of the run path, but the loader may not know it.
  cmake_path(GET CUDNN_LIBRARY PARENT_PATH cudnn_folder)
  cmake_path(GET CUBLAS_LIBRARY PARENT_PATH cublas_folder)
  set_target_properties(benchmark PROPERTIES BUILD_RPATH "${cudnn_folder};${cublas_folder}")
  set_source_files_properties(benchmark.cu PROPERTIES COMPILE_OPTIONS -O2)  # It runs the reference.
  set_source_files_properties(subjects.cu PROPERTIES COMPILE_DEFINITIONS MULTIPROCESSORS=${MULTIPROCESSORS})
endif()
