cmake_minimum_required(VERSION 3.22)

file(STRINGS include/constshape/version.hpp version REGEX "^#define CONSTSHAPE_VERSION_(MAJOR|MINOR|PATCH) ")
string(REGEX MATCHALL "[0-9]+" version "${version}")
list(JOIN version . version)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/constshape/version.hpp)
project(constshape VERSION ${version} LANGUAGES CXX
  DESCRIPTION "Neural networks whose shapes are checked by the compiler, and the kernels that run them")

option(CONSTSHAPE_BUILD_TESTS "Build the tests and the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(CONSTSHAPE_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(CONSTSHAPE_BUILD_TOOL "Build the command-line tool, which needs protobuf, ONNX, FlatBuffers and CLI11" OFF)
option(CONSTSHAPE_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)
set(CONSTSHAPE_OLDEST_BOOST 1.74)
if(NOT TARGET Boost::headers)
  find_package(Boost ${CONSTSHAPE_OLDEST_BOOST} REQUIRED CONFIG)
endif()

include(tools/cmake/constshape-nvcc.cmake)
include(tools/cmake/constshape-variants.cmake)

add_library(constshape INTERFACE)
add_library(constshape::constshape ALIAS constshape)
target_compile_features(constshape INTERFACE cxx_std_20)
target_link_libraries(constshape INTERFACE Boost::headers)
target_include_directories(constshape INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

if(CONSTSHAPE_INSTALL)
  include(tools/cmake/install.cmake)
endif()
if(CONSTSHAPE_BUILD_TESTS OR CONSTSHAPE_BUILD_EXAMPLES)
  include(tools/cmake/development.cmake)
endif()
if(CONSTSHAPE_BUILD_TOOL)
  add_subdirectory(tools/constshape)
endif()
if(CONSTSHAPE_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(CONSTSHAPE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
