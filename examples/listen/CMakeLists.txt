# The firmware is a project of its own, in firmware/. This builds the host's programs.

add_executable(listen_embed EXCLUDE_FROM_ALL firmware/embed.cpp)
target_link_libraries(listen_embed PRIVATE constshape::constshape)
target_compile_options(listen_embed PRIVATE -O0)

find_path(SNDFILE_INCLUDE_DIR sndfile.h)
find_library(SNDFILE_LIBRARY sndfile)
find_path(SAMPLERATE_INCLUDE_DIR samplerate.h)
find_library(SAMPLERATE_LIBRARY samplerate)
if(NOT SNDFILE_INCLUDE_DIR OR NOT SNDFILE_LIBRARY OR NOT SAMPLERATE_INCLUDE_DIR OR NOT SAMPLERATE_LIBRARY)
  if(CONSTSHAPE_REQUIRED_EXAMPLE STREQUAL "listen")
    message(FATAL_ERROR "This example needs libsndfile and libsamplerate (in Debian, libsndfile1-dev and libsamplerate0-dev)")
  endif()
  message(STATUS "libsndfile or libsamplerate was not found, so the example that listens is left out")
  return()
endif()

add_library(listen_recording STATIC recording.cpp)
target_compile_features(listen_recording PUBLIC cxx_std_20)
target_include_directories(listen_recording SYSTEM PUBLIC ${SNDFILE_INCLUDE_DIR} ${SAMPLERATE_INCLUDE_DIR})
target_link_libraries(listen_recording PUBLIC ${SNDFILE_LIBRARY} ${SAMPLERATE_LIBRARY})

add_executable(listen main.cpp)
target_link_libraries(listen PRIVATE constshape::constshape listen_recording)
target_compile_definitions(listen PRIVATE DATA_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/data")

add_executable(listen_microphone EXCLUDE_FROM_ALL firmware/microphone.cpp)
target_link_libraries(listen_microphone PRIVATE listen_recording)
