# The MPS2 board with a Cortex-M4. A program that links `board` gets its start-up code, its memory map and constshape.

# Boost.Hana is only headers, so the host's serve. They get a folder of their own, since the C headers beside them
# would hide newlib's.
find_path(BOOST_INCLUDE_DIR boost/hana.hpp PATHS /usr/include /usr/local/include /opt/homebrew/include REQUIRED)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/hana)
file(CREATE_LINK ${BOOST_INCLUDE_DIR}/boost ${CMAKE_CURRENT_BINARY_DIR}/hana/boost SYMBOLIC)
add_library(Boost::headers INTERFACE IMPORTED GLOBAL)
target_include_directories(Boost::headers INTERFACE ${CMAKE_CURRENT_BINARY_DIR}/hana)
add_subdirectory(../../.. constshape)

add_library(board OBJECT startup.cpp board.cpp)
target_include_directories(board PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(board PUBLIC constshape::constshape)
target_link_options(board PUBLIC -nostartfiles -T${CMAKE_CURRENT_SOURCE_DIR}/memory.ld)
