find_package(Protobuf REQUIRED)
protobuf_generate_cpp(schema_source schema_header schema.proto)
add_custom_target(constshape_caffe_schema DEPENDS ${schema_header})
add_dependencies(constshape_schemas constshape_caffe_schema)

add_library(constshape_caffe STATIC ${schema_source} caffemodel.cpp elementwise.cpp inputs.cpp layer.cpp movement.cpp
  normalisation.cpp plain_text.cpp prototxt.cpp reader.cpp windows.cpp)
set_target_properties(constshape_caffe PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(constshape_caffe SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(constshape_caffe PRIVATE -O0)  # Weights are only copied, and protobuf does the parsing.
target_link_libraries(constshape_caffe PUBLIC constshape_ir PRIVATE protobuf::libprotobuf)
add_dependencies(constshape_caffe constshape_caffe_schema)
