# The test bodies on the emulator, which needs no CUDA toolkit, and what nvcc makes of them.
# tests/gpu.sh runs them on a GPU.

set(sanitizers -fsanitize=address,alignment,bounds -fno-sanitize-recover=all)
if(CMAKE_CROSSCOMPILING)  # QEMU cannot run AddressSanitizer.
  set(sanitizers "")
endif()

add_library(cuda_emulator STATIC emulator/fiber.cpp emulator/memory_order.cpp emulator/runtime.cpp
  emulator/tensor_cores.cpp emulator/threads.cpp)
target_include_directories(cuda_emulator PUBLIC emulator/include ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(cuda_emulator PUBLIC constshape::constshape)
target_compile_options(cuda_emulator PUBLIC ${sanitizers} PRIVATE -O2)
target_link_options(cuda_emulator PUBLIC ${sanitizers})

# The same checks as calls, which are much quicker to compile for thousands of kernels that run briefly.
set(outlined_checks $<$<CXX_COMPILER_ID:GNU>:--param=asan-instrumentation-with-call-threshold=0>)

function(add_emulated_test name optimisation)
  add_doctest(emulated_${name} LABELS emulated SOURCES ${ARGN})
  target_compile_options(emulated_${name}_test PRIVATE ${optimisation})
  target_link_libraries(emulated_${name}_test PRIVATE cuda_emulator)
endfunction()

set(kernel_bodies dp4a_test.cpp engine_test.cpp fp16_test.cpp fusion_test.cpp gemm_test.cpp kernels_test.cpp mma_test.cpp products_test.cpp
  views_test.cpp)
set(emulator_bodies runtime_test.cpp emulator_test.cpp example_test.cpp profile_test.cpp)
set(network_bodies ops_test.cpp)
if(CONSTSHAPE_FULL_TESTS)
  list(APPEND network_bodies audio_test.cpp int8_test.cpp random_graph_test.cpp streams_test.cpp)
  list(APPEND emulator_bodies real_networks_test.cpp)
endif()
add_emulated_test(kernels "-O0;${outlined_checks}" ${kernel_bodies} ${emulator_bodies})
add_emulated_test(networks "-O0;${outlined_checks}" ${network_bodies})

find_package(ZLIB)
if(CONSTSHAPE_FULL_TESTS AND ZLIB_FOUND)
  add_emulated_test(fashion -O1 fashion_test.cpp ${PROJECT_SOURCE_DIR}/examples/fashion_mnist/test_set.cpp)
  target_link_libraries(emulated_fashion_test PRIVATE ZLIB::ZLIB)
endif()

# Never built: this gives clang-tidy a command for these files, and the refusals their paths.
add_library(cuda_sources OBJECT EXCLUDE_FROM_ALL refusals.cpp gpu/main.cpp)
target_link_libraries(cuda_sources PRIVATE cuda_emulator test_main)

add_executable(planted_faults planted_faults.cpp)
target_link_libraries(planted_faults PRIVATE cuda_emulator)
add_dependencies(emulated_tests planted_faults)
function(add_planted_fault fault report)
  add_test(NAME planted_${fault} COMMAND planted_faults ${fault})
  set_tests_properties(planted_${fault} PROPERTIES PASS_REGULAR_EXPRESSION "${report}" LABELS emulated)
endfunction()
add_planted_fault(nothing "right in every order")
add_planted_fault(no_barrier_before_reading "wrong values")
add_planted_fault(no_barrier_before_rewriting "wrong values")
add_planted_fault(unwritten_shared "wrong values")
add_planted_fault(divergent_barrier "diverged at a barrier")
add_planted_fault(divergent_shuffle "diverged at a barrier or a shuffle")
add_planted_fault(no_wait_for_inputs "must wait for its inputs")
add_planted_fault(no_commit "wrong values")
add_planted_fault(wait_for_too_few_copies "wrong values")
add_planted_fault(no_barrier_after_copies "wrong values")
add_planted_fault(misaligned_copy "must be aligned to its size")
add_planted_fault(copy_from_shared "goes from global to shared memory")
add_planted_fault(copy_left_running "must wait for its asynchronous copies")
add_planted_fault(shared_not_asked_for "must ask for shared memory beyond 48 KiB")
add_planted_fault(no_fence_before_arriving "wrong values")
add_planted_fault(no_barrier_before_arriving "wrong values")
add_planted_fault(no_fence_after_arriving "wrong values")
add_planted_fault(narrow_fragment "multiple of 32 bytes")
if(sanitizers)
  add_planted_fault(write_before_inputs_are_ready "use-after-poison.*WRITE of size 4")
  add_planted_fault(shared_overrun "heap-buffer-overflow.*READ of size 4")
  add_planted_fault(global_overrun "heap-buffer-overflow.*WRITE of size 4")
endif()

function(add_refusal mistake message)
  set(includes "$<TARGET_PROPERTY:cuda_sources,INCLUDE_DIRECTORIES>")
  add_test(NAME cuda_refuses_${mistake} COMMAND_EXPAND_LISTS COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only
    -D${mistake} "-I$<JOIN:${includes},;-I>" ${CMAKE_CURRENT_SOURCE_DIR}/refusals.cpp)
  set_tests_properties(cuda_refuses_${mistake} PROPERTIES PASS_REGULAR_EXPRESSION "${message}"
    FAIL_REGULAR_EXPRESSION "error: .*error: ")
endfunction()
if(CONSTSHAPE_FULL_TESTS)
  add_refusal(device_memory_on_cpu "in device memory")
  add_refusal(enqueued_host_memory "For host memory, call run")
  add_refusal(wrong_device_shape "1x9")
  add_refusal(view_of_temporary_device_buffer "a temporary")
  add_refusal(view_of_temporary_mapped_buffer "a temporary")
  add_refusal(temporary_assigned_to_device_view "a temporary")
  add_refusal(layer_without_element "has no element")
  add_refusal(too_much_shared_memory "more shared memory than a block has")
endif()

# The examples. With the GPU hidden they must explain themselves; with none to run on, their results are skipped.
function(add_cuda_example_tests example result)
  set(no_gpu "no NVIDIA driver|no GPU to run on")
  add_test(NAME ${example}_without_gpu COMMAND ${example})
  set_tests_properties(${example}_without_gpu PROPERTIES ENVIRONMENT CUDA_VISIBLE_DEVICES=-1
    PASS_REGULAR_EXPRESSION "${no_gpu}")
  add_test(NAME gpu_${example} COMMAND ${example})
  set_tests_properties(gpu_${example} PROPERTIES PASS_REGULAR_EXPRESSION "${result}" SKIP_REGULAR_EXPRESSION "${no_gpu}"
    LABELS gpu)
endfunction()

if(TARGET cuda_engine)
  add_cuda_example_tests(cuda_engine "from -149.5 to 149.5")
  add_cuda_example_tests(lesson_9_kernel "top left 6, middle 9, bottom right 4")
endif()
if(CONSTSHAPE_FULL_TESTS)
  set(example ${PROJECT_SOURCE_DIR}/examples/cuda)
  file(CONFIGURE OUTPUT example_engine.cpp CONTENT "#include \"${example}/engine.cu\"\n")
  add_executable(emulated_cuda_engine ${example}/main.cpp ${CMAKE_CURRENT_BINARY_DIR}/example_engine.cpp)
  target_link_libraries(emulated_cuda_engine PRIVATE cuda_emulator)
  add_test(NAME emulated_cuda_engine COMMAND emulated_cuda_engine)
  set_tests_properties(emulated_cuda_engine PROPERTIES PASS_REGULAR_EXPRESSION "from -149.5 to 149.5")
endif()

if(CONSTSHAPE_FULL_TESTS)
  add_test(NAME gpu_script_stages COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/gpu/stages_test.sh)
  include(device_code.cmake)
endif()
