find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME headers COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check.py ${CMAKE_CXX_COMPILER}
  $<$<BOOL:${CONSTSHAPE_FULL_TESTS}>:--alone> -I${Boost_INCLUDE_DIRS} COMMAND_EXPAND_LISTS)

add_library(runner_headers OBJECT EXCLUDE_FROM_ALL runner.cpp)
target_link_libraries(runner_headers PRIVATE constshape::constshape)
