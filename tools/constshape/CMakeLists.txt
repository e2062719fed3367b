# The command-line tool. Each format has a folder in readers/, with a library named constshape_<format>.

# A shorter list builds more quickly, for work on one reader.
if(NOT DEFINED CONSTSHAPE_TOOL_READERS)
  set(CONSTSHAPE_TOOL_READERS caffe onnx tflite)
endif()

set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# It is installed, so it must not take the instruction set that the tests are built for.
get_directory_property(options COMPILE_OPTIONS)
string(REGEX REPLACE ";-march=[^;>]*" "" options "${options}")
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${options}")
# Only the copying of weights needs speed, and -O1 gives it in half the time to build.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND NOT CMAKE_CXX_FLAGS MATCHES "-O")
  add_compile_options(-O1)
endif()

foreach(template network_hpp main_cpp cmake_lists)
  file(READ emit/templates/${template}.in ${template})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS emit/templates/${template}.in)
endforeach()
configure_file(emit/templates/templates.hpp.in emit/templates.hpp)

# add_part(NAME USES FOLDER...): a library of these folders, compiled as one file.
function(add_part name uses)
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(constshape_${name} STATIC ${sources})
  set_target_properties(constshape_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(constshape_${name} PUBLIC ${uses})
endfunction()

# add_protobuf_schema(NAME FILE): compiles that schema into the part.
function(add_protobuf_schema name schema)
  protobuf_generate_cpp(source header ${schema})
  add_custom_target(constshape_${name}_schema DEPENDS ${header})
  add_dependencies(constshape_schemas constshape_${name}_schema)
  add_dependencies(constshape_${name} constshape_${name}_schema)
  target_sources(constshape_${name} PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS -w)  # What protoc writes is not ours to mend.
  target_include_directories(constshape_${name} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(constshape_${name} PRIVATE protobuf::libprotobuf)
endfunction()

add_part(core constshape::constshape core)
target_include_directories(constshape_core PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
add_part(ir constshape_core ir passes)
add_part(lower "constshape_ir;${CMAKE_DL_LIBS}" lower emit)
target_include_directories(constshape_lower PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_custom_target(constshape_schemas)  # The generated headers, which the linter needs.
add_library(constshape_formats STATIC cli/formats.cpp)
set_target_properties(constshape_formats PROPERTIES UNITY_BUILD ON)
target_link_libraries(constshape_formats PUBLIC constshape_lower)
foreach(format IN LISTS CONSTSHAPE_TOOL_READERS)
  add_subdirectory(readers/${format})
  string(TOUPPER ${format} upper)
  target_link_libraries(constshape_formats PRIVATE constshape_${format})
  target_compile_definitions(constshape_formats PRIVATE CONSTSHAPE_READS_${upper})
endforeach()

add_executable(constshape_tool cli/main.cpp cli/commands.cpp cli/staging.cpp)
set_target_properties(constshape_tool PROPERTIES OUTPUT_NAME constshape UNITY_BUILD ON)
target_compile_definitions(constshape_tool PRIVATE CONSTSHAPE_TOOL_VERSION="${PROJECT_VERSION}")
target_compile_options(constshape_tool PRIVATE -O0)  # It parses arguments and prints tables.
target_link_libraries(constshape_tool PRIVATE constshape_formats CLI11::CLI11)
if(CONSTSHAPE_STATIC_TOOL)
  target_link_options(constshape_tool PRIVATE "$<$<PLATFORM_ID:Linux>:-static-libstdc++;-static-libgcc>")
endif()

if(CONSTSHAPE_INSTALL)
  install(TARGETS constshape_tool)
endif()
