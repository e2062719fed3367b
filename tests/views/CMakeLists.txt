add_doctest(views UNOPTIMISED LABELS portable sanitized narrow SOURCES containers_test.cpp engines_test.cpp
                                                                       regions_test.cpp strided_test.cpp)
