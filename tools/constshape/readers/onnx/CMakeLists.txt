find_package(Protobuf REQUIRED)
find_package(ONNX REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp */*.cpp)
add_library(constshape_onnx STATIC ${sources})
set_target_properties(constshape_onnx PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(constshape_onnx PUBLIC constshape_ir PRIVATE onnx_proto)
# Its time goes into copying weights, which the C library does, and optimising it only slows the build.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND NOT CMAKE_CXX_FLAGS MATCHES "-O")
  target_compile_options(constshape_onnx PRIVATE -O0)
endif()
