add_tool_test(caffe test_caffe.py)
add_tool_test(caffe_files test_files.py)
