# The MPS2 board with a Cortex-M4. A program that links `board` gets its start-up code, its memory map and constshape.

add_subdirectory(../../.. constshape)

add_library(board OBJECT startup.cpp board.cpp)
target_include_directories(board PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(board PUBLIC constshape::constshape)
target_link_options(board PUBLIC -nostartfiles -T${CMAKE_CURRENT_SOURCE_DIR}/memory.ld)
