# Runs the examples as a user would.
if(NOT CONSTSHAPE_BUILD_EXAMPLES OR CMAKE_CROSSCOMPILING)
  return()
endif()

set(CONSTSHAPE_RESNET18_WEIGHTS "" CACHE FILEPATH "What examples/resnet18/download.sh prints; without it, tests skip")
set(CONSTSHAPE_MINILM_MODEL "" CACHE PATH "What examples/minilm/download.sh prints; without it, tests skip")

# add_example_test(name script case target [argument...]). The program's path is empty if it was left out.
function(add_example_test name script case target)
  set(program "")
  if(TARGET ${target})
    set(program $<TARGET_FILE:${target}>)
  endif()
  add_test(NAME example.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh ${case} "${program}" ${ARGN})
  set_tests_properties(example.${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS examples)
endfunction()

get_target_property(boost_folders Boost::headers INTERFACE_INCLUDE_DIRECTORIES)
list(TRANSFORM boost_folders PREPEND -I)
file(GLOB lessons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/lessons/[0-9]*)
foreach(source IN LISTS lessons)
  cmake_path(GET source STEM name)
  set(compiler ${CMAKE_CXX_COMPILER})
  if(source MATCHES "[.]cu$")
    set(compiler ${CMAKE_CUDA_COMPILER})
  endif()
  add_example_test(lesson_${name} short_examples lesson_${name} lesson_${name} ${source} ${compiler} ${boost_folders})
endforeach()

foreach(name hand_wired custom_layer)
  add_example_test(${name} short_examples ${name} ${name}
    $<TARGET_PROPERTY:${name},SOURCE_DIR>/$<TARGET_PROPERTY:${name},SOURCES> ${CMAKE_CXX_COMPILER} ${boost_folders})
endforeach()

foreach(case samples whole_test_set photos bad_images bad_test_sets arguments)
  add_example_test(fashion_mnist.${case} fashion_mnist ${case} fashion_mnist)
endforeach()

foreach(case matches_pytorch bad_input download)
  add_example_test(resnet18.${case} resnet18 ${case} resnet18 ${CONSTSHAPE_RESNET18_WEIGHTS})
endforeach()

# tests/micro/device/check.sh runs its firmware.
add_example_test(listen.recordings listen recordings listen)

if(CONSTSHAPE_FULL_TESTS)
  set_target_properties(listen_embed PROPERTIES EXCLUDE_FROM_ALL OFF)
  add_example_test(listen.weights listen weights listen_embed)
  foreach(case ranks long_line bad_input)
    add_example_test(minilm.${case} minilm ${case} minilm ${CONSTSHAPE_MINILM_MODEL})
  endforeach()
endif()

if(TARGET minilm_encoder)
  add_doctest(example_minilm UNOPTIMISED LABELS examples SOURCES minilm_test.cpp)
  target_link_libraries(example_minilm_test PRIVATE minilm_encoder)
  target_compile_definitions(example_minilm_test PRIVATE MODEL_FOLDER="${CONSTSHAPE_MINILM_MODEL}")
  if(NOT CONSTSHAPE_MINILM_MODEL)
    set_tests_properties(example_minilm PROPERTIES DISABLED ON)
  endif()
endif()

if(TARGET example_common)
  add_doctest(example_image UNOPTIMISED LABELS examples SOURCES image_test.cpp)
  target_link_libraries(example_image_test PRIVATE example_common)
endif()

if(TARGET variants)
  add_test(NAME example.variants COMMAND variants)
  set_tests_properties(example.variants PROPERTIES PASS_REGULAR_EXPRESSION "gives 243.0" LABELS examples)
  if(CONSTSHAPE_FULL_TESTS AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    foreach(compiler g++ clang++-19)
      add_test(NAME variants_${compiler} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/variants.sh ${compiler} ${boost_folders})
      set_tests_properties(variants_${compiler} PROPERTIES SKIP_RETURN_CODE 77)
    endforeach()
  endif()
endif()
