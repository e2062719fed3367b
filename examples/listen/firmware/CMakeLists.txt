# The firmware is a project of its own, for tools/cmake/cortex-m4.cmake.
cmake_minimum_required(VERSION 3.22)
project(firmware CXX)

set(CMAKE_CXX_STANDARD 20)
add_compile_options(-O2 -Wall -Wextra)
add_subdirectory(../../firmware/board board)

add_executable(firmware main.cpp)
target_link_libraries(firmware PRIVATE board)

add_custom_target(run COMMAND firmware USES_TERMINAL)  # Under QEMU.
