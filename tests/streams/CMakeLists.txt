add_doctest(recurrent UNOPTIMISED LABELS kernels SOURCES recurrent_test.cpp)
