# For ESP-IDF. Other CMake projects use find_package(constshape).
idf_component_register(INCLUDE_DIRS include)
