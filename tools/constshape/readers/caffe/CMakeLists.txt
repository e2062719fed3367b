find_package(Protobuf REQUIRED)
protobuf_generate_cpp(schema_source schema_header schema.proto)
add_custom_target(constshape_caffe_schema DEPENDS ${schema_header})
add_dependencies(constshape_schemas constshape_caffe_schema)

add_part(caffe constshape_ir .)
target_sources(constshape_caffe PRIVATE ${schema_source})
target_include_directories(constshape_caffe SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(constshape_caffe PRIVATE -O0)  # Weights are only copied, and protobuf does the parsing.
target_link_libraries(constshape_caffe PRIVATE protobuf::libprotobuf)
add_dependencies(constshape_caffe constshape_caffe_schema)
