cmake_minimum_required(VERSION 3.22)
project(which_hana LANGUAGES CXX)

if(OWN_TARGET)
  add_library(${OWN_TARGET} INTERFACE IMPORTED)
  target_include_directories(${OWN_TARGET} INTERFACE ${OWN_FOLDER})
endif()
find_package(constshape REQUIRED)

add_executable(which_hana main.cpp)
target_link_libraries(which_hana PRIVATE constshape::constshape)
