# Each compiles as it is. With -DMISTAKE, it gives the error that it is about.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(CONSTSHAPE_CUDA)
  list(APPEND sources ${CMAKE_CURRENT_SOURCE_DIR}/9_kernel.cu)
endif()

foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(lesson_${name} ${source})
  target_link_libraries(lesson_${name} PRIVATE constshape::constshape)
  target_compile_options(lesson_${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)  # They only print.
endforeach()
