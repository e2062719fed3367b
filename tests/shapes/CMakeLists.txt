set(sources dimensions_test.cpp shapes_test.cpp aliases_test.cpp networks_test.cpp window_faults_test.cpp
            layer_faults_test.cpp graph_faults_test.cpp hana_test.cpp hints_test.cpp solving_test.cpp operators_test.cpp
            indexing_test.cpp products_test.cpp)
add_doctest(shapes UNOPTIMISED SEPARATE LABELS portable SOURCES ${sources})
add_doctest(slide UNOPTIMISED LABELS portable kernels SOURCES slide_test.cpp)

# nvcc has a front end of its own, so the same assertions are put to it. They take a while: build this target by name.
if(CONSTSHAPE_CUDA)
  list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM stem)
    file(GENERATE OUTPUT ${stem}.cu CONTENT "#include \"${source}\"\n")
    list(APPEND wrappers ${CMAKE_CURRENT_BINARY_DIR}/${stem}.cu)
  endforeach()
  add_library(shapes_under_nvcc OBJECT EXCLUDE_FROM_ALL ${wrappers})
  target_link_libraries(shapes_under_nvcc PRIVATE constshape::constshape doctest::doctest)
  target_compile_features(shapes_under_nvcc PRIVATE cuda_std_20)
endif()
