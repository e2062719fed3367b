# Projects exactly as `constshape import` of an earlier release wrote them. They must keep working, so never edit them.
# Beside each is a file of inputs, with the outputs that the model's own framework gave.
#
#   0.1/float_loaded     tool/caffe/fixtures/classifier.prototxt
#   0.1/float_embedded   tool/onnx/fixtures/opset21_normalisations.onnx --embed
#   0.1/int8_embedded    tool/tflite/fixtures/int8/block_float_edges.tflite --embed

if(CMAKE_CROSSCOMPILING)
  return()
endif()
find_package(Python3 REQUIRED COMPONENTS Interpreter)

function(add_released_test project tolerance)
  cmake_path(GET project FILENAME name)
  add_subdirectory(${project})
  target_compile_options(${name} PRIVATE -O0)
  add_test(NAME released_${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/check.py
    ${CMAKE_CURRENT_SOURCE_DIR}/${project} $<TARGET_FILE:${name}> ${tolerance})
  set_tests_properties(released_${name} PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/tool)
endfunction()

add_released_test(0.1/float_loaded 1e-4)
add_released_test(0.1/float_embedded 1e-4)
add_released_test(0.1/int8_embedded 0)
