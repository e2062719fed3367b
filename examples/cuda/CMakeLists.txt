if(NOT CONSTSHAPE_CUDA)
  return()
endif()

# main.cpp is not compiled by nvcc, so it must be told where CUDA's headers are.
add_executable(cuda_engine main.cpp engine.cu)
target_link_libraries(cuda_engine PRIVATE constshape::constshape)
target_include_directories(cuda_engine SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
