add_doctest(tight_plan UNOPTIMISED SOURCES tight_plan_test.cpp)
add_doctest(micro_engine UNOPTIMISED LABELS portable SOURCES engine_test.cpp)
add_doctest(micro_awkward UNOPTIMISED SOURCES awkward_test.cpp)
target_compile_definitions(micro_awkward_test PRIVATE CONSTSHAPE_DETAIL_EMULATE_DSP)

add_executable(micro_generate generate.cpp)
target_link_libraries(micro_generate PRIVATE constshape::constshape doctest::doctest)
target_include_directories(micro_generate PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(micro_generate PRIVATE DOCTEST_CONFIG_DISABLE)
target_compile_options(micro_generate PRIVATE -O0)

add_library(host_board OBJECT host.cpp)
target_link_libraries(host_board PUBLIC constshape::constshape)
target_include_directories(host_board PUBLIC ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/examples/firmware/board)

foreach(name own_buffers strided)
  add_executable(micro_${name}_test ${name}.cpp)
  target_link_libraries(micro_${name}_test PRIVATE host_board)
  add_test(NAME micro_${name} COMMAND micro_${name}_test)
endforeach()

# add_micro_cases(name SORT...): a random network of each sort of generate.cpp, against the reference engine.
# Each test and each build of CI takes other seeds. device/check.sh runs more of them as firmware.
set(seed ${CONSTSHAPE_FIRST_SEED})
macro(add_micro_cases name)
  set(cases "")
  foreach(sort ${ARGN})
    list(APPEND cases ${sort}_${seed})
    math(EXPR seed "${seed} + 1")
  endforeach()
  add_custom_command(OUTPUT ${name}.cpp COMMAND micro_generate . ${name} ${cases} DEPENDS micro_generate)
  add_executable(${name}_test ${name}.cpp)
  target_link_libraries(${name}_test PRIVATE host_board)
  target_compile_options(${name}_test PRIVATE -O0)
  set_target_properties(${name}_test PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # Generated code is not linted.
  add_test(NAME ${name} COMMAND ${name}_test)
endmacro()

add_micro_cases(micro_portable filters filters int8 float float)
if(CONSTSHAPE_SANITIZE)
  add_micro_cases(micro_emulated_dsp filters filters filters int8)
  target_compile_definitions(micro_emulated_dsp_test PRIVATE CONSTSHAPE_DETAIL_EMULATE_DSP)
  set_tests_properties(micro_portable micro_emulated_dsp PROPERTIES LABELS sanitized)
  add_dependencies(sanitized_tests micro_portable_test micro_emulated_dsp_test)
endif()

# The firmware example's header is what its weights give. device/check.sh runs the firmware.
if(TARGET embed AND NOT CMAKE_CROSSCOMPILING)
  set(example ${PROJECT_SOURCE_DIR}/examples/firmware)
  add_test(NAME example.firmware_weights COMMAND sh -c [["$0" "$1/data/weights.safetensors" weights.hpp &&
    cmp weights.hpp "$1/weights.hpp"]] $<TARGET_FILE:embed> ${example})
endif()
