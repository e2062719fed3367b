find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

set(boost "$<TARGET_PROPERTY:Boost::headers,INTERFACE_INCLUDE_DIRECTORIES>")
add_test(NAME errors COMMAND_EXPAND_LISTS
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/check.py --compiler "'${CMAKE_CXX_COMPILER}'"
          "--include=$<JOIN:${boost},;--include=>")
set_tests_properties(errors PROPERTIES COST 200)  # It is the longest of the quick tests, so it starts first.

# check.py compiles these itself. The target gives clang-tidy and editors a command for each.
file(GLOB cases CONFIGURE_DEPENDS cases/*.cpp ../acceptance/accepts_*.cpp)
add_library(corrected_cases OBJECT EXCLUDE_FROM_ALL ${cases})
target_link_libraries(corrected_cases PRIVATE constshape::constshape)
