# render.cpp makes the reports, and the Python tests read them with real parsers.
if(CMAKE_CROSSCOMPILING)
  return()
endif()
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

add_executable(render render.cpp)
target_link_libraries(render PRIVATE constshape::constshape)
target_include_directories(render PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(render PRIVATE -O0)
target_compile_definitions(render PRIVATE _GLIBCXX_ASSERTIONS)

file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  string(REPLACE _test "" name ${name})
  add_test(NAME report.${name} COMMAND Python3::Interpreter -B ${script} $<TARGET_FILE:render>)
  set_tests_properties(report.${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
