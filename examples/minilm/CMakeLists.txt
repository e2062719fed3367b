if(CONSTSHAPE_BUILD_TESTS AND NOT CONSTSHAPE_FULL_TESTS) # Only the slow tests have its model.
  return()
endif()

find_path(UTF8PROC_INCLUDE_DIR utf8proc.h)
find_library(UTF8PROC_LIBRARY utf8proc)
if(NOT UTF8PROC_INCLUDE_DIR OR NOT UTF8PROC_LIBRARY)
  if(CONSTSHAPE_REQUIRED_EXAMPLE STREQUAL "minilm")
    message(FATAL_ERROR "This example needs utf8proc (in Debian, libutf8proc-dev)")
  endif()
  message(STATUS "utf8proc was not found, so the MiniLM example is left out")
  return()
endif()

add_library(minilm_encoder STATIC encoder.cpp text.cpp tokenizer.cpp)
target_include_directories(minilm_encoder PUBLIC ..)
target_include_directories(minilm_encoder SYSTEM PRIVATE ${UTF8PROC_INCLUDE_DIR})
target_link_libraries(minilm_encoder PUBLIC constshape::constshape PRIVATE ${UTF8PROC_LIBRARY})

add_executable(minilm main.cpp)
target_link_libraries(minilm PRIVATE minilm_encoder)
