set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
add_custom_command(
  OUTPUT ${generated}/tflite_schema_generated.h
  COMMAND flatbuffers::flatc --cpp --scoped-enums -o ${generated} ${CMAKE_CURRENT_SOURCE_DIR}/tflite_schema.fbs
  DEPENDS tflite_schema.fbs
  VERBATIM)
add_custom_target(constshape_tflite_schema DEPENDS ${generated}/tflite_schema_generated.h)
add_dependencies(constshape_schemas constshape_tflite_schema)

add_part(tflite constshape_ir . operators)
target_include_directories(constshape_tflite SYSTEM PRIVATE ${generated})
target_link_libraries(constshape_tflite PRIVATE flatbuffers::flatbuffers)
add_dependencies(constshape_tflite constshape_tflite_schema)
