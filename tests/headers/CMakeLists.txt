find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME headers COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check.py ${CMAKE_CXX_COMPILER}
  $<$<BOOL:${CONSTSHAPE_FULL_TESTS}>:--alone> -I${Boost_INCLUDE_DIRS} COMMAND_EXPAND_LISTS)
add_test(NAME portability COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/portability.py ${CMAKE_CXX_COMPILER}
  -I${Boost_INCLUDE_DIRS})
add_test(NAME single_header COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/single_header.py
  ${CMAKE_CXX_COMPILER} ${Boost_INCLUDE_DIRS} $<$<BOOL:${CONSTSHAPE_FULL_TESTS}>:--full> COMMAND_EXPAND_LISTS)

# These give clang-tidy a command for each file.
add_library(runner_headers OBJECT EXCLUDE_FROM_ALL runner.cpp with_macros.cpp)
target_link_libraries(runner_headers PRIVATE constshape::constshape)
