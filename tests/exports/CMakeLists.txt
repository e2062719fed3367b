add_doctest(exports UNOPTIMISED SOURCES attention_test.cpp exports_test.cpp recurrent_test.cpp)
