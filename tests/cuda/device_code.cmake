# What nvcc makes of the kernels, for each target. Nothing here needs a GPU.

find_package(Python3 REQUIRED COMPONENTS Interpreter)

# add_device_code_test(name nvcc subject target... [FLAGS flag...])
function(add_device_code_test name nvcc)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" FLAGS)
  add_test(NAME device_code_${name} COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/device_code.py ${nvcc}
    ${arg_UNPARSED_ARGUMENTS} -- -I${Boost_INCLUDE_DIRS} ${arg_FLAGS})
  set_tests_properties(device_code_${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# add_front_end_test(name nvcc source flag...) stops before the host's compiler and ptxas.
function(add_front_end_test name nvcc source)
  set(includes "$<TARGET_PROPERTY:test_main,INCLUDE_DIRECTORIES>" ${PROJECT_SOURCE_DIR}/examples)
  add_test(NAME ${name} COMMAND_EXPAND_LISTS COMMAND ${nvcc} -std=c++20 -arch=compute_87 "-I$<JOIN:${includes},;-I>"
    ${ARGN} -x cu -cuda ${source} -o ${name}.ii)
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# The refusals have no flag but the documented ones, so a warning does not pass for an error.
function(add_front_end_tests prefix nvcc)
  add_front_end_test(${prefix}_accepts_networks ${nvcc} ${CMAKE_CURRENT_SOURCE_DIR}/front_end.cu --Werror=all-warnings)
  add_test(NAME ${prefix}_host_stage COMMAND ${nvcc} -std=c++20 -I${PROJECT_SOURCE_DIR}/include -I${Boost_INCLUDE_DIRS}
    ${for_jetson} -c ${CMAKE_CURRENT_SOURCE_DIR}/host_stage.cu -o ${prefix}_host_stage.o)
  set_tests_properties(${prefix}_host_stage PROPERTIES SKIP_RETURN_CODE 77)
  add_front_end_test(${prefix}_accepts_own_layer ${nvcc} ${CMAKE_CURRENT_SOURCE_DIR}/refusals.cpp)
  foreach(mistake unmarked_element element_calls_std_max element_calls_host_function)
    add_front_end_test(${prefix}_refuses_${mistake} ${nvcc} ${CMAKE_CURRENT_SOURCE_DIR}/refusals.cpp -D${mistake})
    set_tests_properties(${prefix}_refuses_${mistake} PROPERTIES
      PASS_REGULAR_EXPRESSION "error: calling a (constexpr )?__host__ function")
  endforeach()
endfunction()

list(TRANSFORM kernel_bodies REPLACE ".+" "#include \"cuda/\\0\"\n" OUTPUT_VARIABLE kernel_lines)
list(TRANSFORM network_bodies REPLACE ".+" "#include \"cuda/\\0\"\n" OUTPUT_VARIABLE network_lines)
string(JOIN "" lines ${kernel_lines} ${network_lines})
file(CONFIGURE OUTPUT bodies.cu CONTENT "${lines}")

# A Jetson's host compiler, which gets the toolkit's headers for this machine.
set(for_jetson -ccbin aarch64-linux-gnu-g++ -target-dir ${CMAKE_HOST_SYSTEM_PROCESSOR}-linux)

set(oldest_nvcc ${CMAKE_CURRENT_SOURCE_DIR}/oldest_nvcc.sh)
add_device_code_test(cuda_12_2 ${oldest_nvcc} EveryKernel sm_72 sm_87 FLAGS ${for_jetson})
add_device_code_test(cuda_12_2_orin ${oldest_nvcc} EveryKernel sm_87 sm_90)
add_device_code_test(cuda_12_2_int8_orin ${oldest_nvcc} Int8Kernels sm_87 sm_90)
add_device_code_test(cuda_12_2_int8 ${oldest_nvcc} Int8Kernels sm_72)
add_device_code_test(cuda_12_2_without_arch ${oldest_nvcc} EveryKernel)
add_front_end_tests(cuda_12_2 ${oldest_nvcc})
add_front_end_test(cuda_12_2_accepts_bodies ${oldest_nvcc} ${CMAKE_CURRENT_BINARY_DIR}/bodies.cu --Werror=all-warnings
  "-DCONSTSHAPE_SOURCE_DIR=\"\"")
add_front_end_test(cuda_12_2_explains_init_statement ${oldest_nvcc} ${CMAKE_CURRENT_SOURCE_DIR}/refusals.cpp
  -Dloop_with_init_statement)
set_tests_properties(cuda_12_2_explains_init_statement PROPERTIES PASS_REGULAR_EXPRESSION "declare i before the loop")

if(NOT CONSTSHAPE_CUDA)
  return()
endif()

add_front_end_tests(nvcc ${CMAKE_CUDA_COMPILER})
add_device_code_test(every_kernel ${CMAKE_CUDA_COMPILER} EveryKernel sm_87 sm_90 sm_110 FLAGS ${for_jetson})
add_device_code_test(int8 ${CMAKE_CUDA_COMPILER} Int8Kernels sm_87 sm_90 sm_110)
add_device_code_test(Int8Resnet50 ${CMAKE_CUDA_COMPILER} Int8Resnet50 sm_87)
foreach(network Resnet18 MobilenetV2)
  add_device_code_test(${network} ${CMAKE_CUDA_COMPILER} ${network} sm_87 sm_110)
endforeach()

# tests/gpu.sh builds the bodies in full. Here nvcc only has to accept them, which takes a third of the time.
add_library(gpu_bodies OBJECT ${CMAKE_CURRENT_BINARY_DIR}/bodies.cu)
set_target_properties(gpu_bodies PROPERTIES CUDA_PTX_COMPILATION ON CUDA_ARCHITECTURES 87-virtual)
target_compile_options(gpu_bodies PRIVATE $<$<VERSION_GREATER_EQUAL:${CMAKE_CUDA_COMPILER_VERSION},13>:-Ofc=max>)
target_link_libraries(gpu_bodies PRIVATE test_main)

function(add_benchmark_test name)
  set(includes "$<TARGET_PROPERTY:test_main,INCLUDE_DIRECTORIES>")
  add_test(NAME ${name} COMMAND_EXPAND_LISTS COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only ${ARGN}
    "-I$<JOIN:${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES};${includes},;-I>"
    -x c++ ${CMAKE_CURRENT_SOURCE_DIR}/gpu/benchmark.cu)
endfunction()
add_benchmark_test(gpu_benchmark_compiles)
find_path(CUDNN_INCLUDE_DIR cudnn.h HINTS ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
if(CUDNN_INCLUDE_DIR)
  add_benchmark_test(gpu_comparison_compiles -DWITH_NVIDIA_LIBRARIES -I${CUDNN_INCLUDE_DIR})
endif()

add_test(NAME gpu_script_on_bare_machine COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/gpu/bare_machine_test.sh)
set_tests_properties(gpu_script_on_bare_machine PROPERTIES SKIP_RETURN_CODE 77)
