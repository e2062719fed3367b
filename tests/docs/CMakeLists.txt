find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME docs COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check.py ${CMAKE_CXX_COMPILER}
  -I${Boost_INCLUDE_DIRS})

if(CONSTSHAPE_FULL_TESTS)
  add_test(NAME docs_reference COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/reference.py)
  add_test(NAME docs_operator COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/new_operator.py
    ${CMAKE_CXX_COMPILER} -I${Boost_INCLUDE_DIRS})
endif()
