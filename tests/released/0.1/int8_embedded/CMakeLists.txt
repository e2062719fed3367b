cmake_minimum_required(VERSION 3.22)
project(int8_embedded LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release)
endif()

# If it is not found, give the folder in which it was installed: -DCMAKE_PREFIX_PATH=...
if(NOT TARGET constshape::constshape)
  find_package(constshape REQUIRED)
endif()

add_executable(int8_embedded main.cpp)
target_link_libraries(int8_embedded PRIVATE constshape::constshape)

# For --threads.
find_package(OpenMP QUIET COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
  target_link_libraries(int8_embedded PRIVATE OpenMP::OpenMP_CXX)
endif()

# The kernels use the vector instructions that the compiler is told of. Remove this to run on other machines.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-march=native HAS_MARCH_NATIVE)
if(HAS_MARCH_NATIVE AND NOT CMAKE_CROSSCOMPILING AND NOT CMAKE_CXX_FLAGS MATCHES "-march")
  target_compile_options(int8_embedded PRIVATE -march=native)
endif()
