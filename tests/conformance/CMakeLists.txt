find_package(nlohmann_json 3 REQUIRED)

add_doctest(conformance_ops LABELS portable kernels
  SOURCES ops/caffe_test.cpp ops/onnxruntime_test.cpp ops/pytorch_test.cpp ops/tensorflow_test.cpp)

add_doctest(conformance_tables UNOPTIMISED LABELS portable
  SOURCES records.cpp windows_test.cpp ops/coverage_test.cpp
          networks/layer_table.cpp networks/layers_test.cpp networks/reported_test.cpp)
target_link_libraries(conformance_tables_test PRIVATE nlohmann_json::nlohmann_json)

add_doctest(conformance_faults UNOPTIMISED LABELS portable narrow SOURCES five_faults_test.cpp porting_faults_test.cpp)

add_doctest(conformance_more_ops UNOPTIMISED LABELS portable
  SOURCES more_ops/keras_test.cpp more_ops/every_engine_test.cpp more_ops/onnxruntime_test.cpp
          more_ops/pytorch_test.cpp)
