add_part(caffe constshape_ir .)
add_protobuf_schema(caffe schema.proto)
target_compile_options(constshape_caffe PRIVATE -O0)  # Weights are only copied, and protobuf does the parsing.
