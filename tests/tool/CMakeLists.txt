if(NOT CONSTSHAPE_BUILD_TOOL)
  return()
endif()

# It links the tool's libraries, so it is built as they are.
get_directory_property(options DIRECTORY ${PROJECT_SOURCE_DIR}/tools/constshape COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${options}")
add_executable(interpret interpret.cpp)
target_link_libraries(interpret PRIVATE constshape_formats)
target_compile_options(interpret PRIVATE -O0)

# add_tool_test(name script.py [argument...]): a script that finds its programs through harness.py.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(harness_environment
  PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR} PYTHONDONTWRITEBYTECODE=1 CXX=${CMAKE_CXX_COMPILER}
  CMAKE=${CMAKE_COMMAND} CONSTSHAPE_BUILD=${PROJECT_BINARY_DIR}
  CONSTSHAPE_TOOL=$<TARGET_FILE:constshape_tool> CONSTSHAPE_INTERPRET=$<TARGET_FILE:interpret>)
function(add_tool_test name script)
  add_test(NAME tool_${name} COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set_tests_properties(tool_${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "${harness_environment}")
endfunction()

add_tool_test(audio test_audio.py)
add_tool_test(commands test_commands.py)
add_tool_test(cuts test_cuts.py)
add_tool_test(exact_values test_exact_values.py)
add_tool_test(indexing test_indexing.py Layers)
add_tool_test(layout test_layout.py)
add_tool_test(program test_program.py Quick)
if(CONSTSHAPE_FULL_TESTS)
  add_tool_test(indexing_program test_indexing.py Program)
endif()
if(CONSTSHAPE_FULL_TESTS AND CONSTSHAPE_INSTALL)
  add_tool_test(program_in_full test_program.py Full)
endif()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
