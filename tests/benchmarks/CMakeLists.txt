add_executable(sample_rate_benchmark EXCLUDE_FROM_ALL sample_rate.cpp)
target_link_libraries(sample_rate_benchmark PRIVATE constshape::constshape)

# peers.sh builds these itself, for each imported network. They are here so that clang-tidy has a command for them.
add_library(peers_benchmark MODULE EXCLUDE_FROM_ALL peers/engine.cpp peers/peak.cpp)
target_link_libraries(peers_benchmark PRIVATE constshape::constshape)
target_include_directories(peers_benchmark PRIVATE ${PROJECT_SOURCE_DIR}/examples/fashion_mnist)
target_compile_definitions(peers_benchmark PRIVATE BENCHMARK_NET=fashion::Net)

add_executable(log_mel_benchmark EXCLUDE_FROM_ALL log_mel.cpp)
target_link_libraries(log_mel_benchmark PRIVATE constshape::constshape)
target_include_directories(log_mel_benchmark PRIVATE ${PROJECT_SOURCE_DIR}/tests)
