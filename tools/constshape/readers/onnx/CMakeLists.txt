add_part(onnx constshape_ir . file operators)
add_protobuf_schema(onnx onnx_schema.proto)
# Its time goes into copying weights, which the C library does, and optimising it only slows the build.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND NOT CMAKE_CXX_FLAGS MATCHES "-O")
  target_compile_options(constshape_onnx PRIVATE -O0)
endif()
