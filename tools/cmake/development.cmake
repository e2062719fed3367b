# How the project's own tests and examples are built. None of this reaches a user of the library.

option(CONSTSHAPE_WERROR "Treat warnings as errors" OFF)
option(CONSTSHAPE_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(CONSTSHAPE_FULL_TESTS "Add the slow tests" OFF)
set(CONSTSHAPE_ARCH "native" CACHE STRING "The value of -march, or empty for the compiler's default")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CXX_FLAGS MATCHES "-O")
  add_compile_options(-O2)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(flags -Wall -Wextra -Wpedantic -Wshadow -Wconversion)
if(CONSTSHAPE_WERROR)
  list(APPEND flags -Werror)
endif()
if(CONSTSHAPE_ARCH AND NOT CMAKE_CROSSCOMPILING)
  list(APPEND flags -march=${CONSTSHAPE_ARCH})
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)  # It collects its garbage less often, which saves up to a quarter of a build.
  list(APPEND flags --param=ggc-min-heapsize=1048576)
endif()
if(CONSTSHAPE_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  list(APPEND flags ${sanitizers})
  add_link_options(${sanitizers})
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${flags}>")

include(${CMAKE_CURRENT_LIST_DIR}/cuda.cmake)
