add_doctest(review_queries UNOPTIMISED SOURCES facts_test.cpp difference_test.cpp products_test.cpp)
add_doctest(review_brute_force UNOPTIMISED SOURCES fields_test.cpp windows_test.cpp portable_test.cpp
  product_reads_test.cpp)

get_target_property(boost_folders Boost::headers INTERFACE_INCLUDE_DIRECTORIES)
list(TRANSFORM boost_folders PREPEND -I)
add_test(NAME dropped_results COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/dropped_results.sh ${CMAKE_CXX_COMPILER} ${boost_folders})

# Clang's limit on constant evaluation is the tightest, so its portable build compiles this. Elsewhere, name the target.
add_library(review_of_large_networks OBJECT EXCLUDE_FROM_ALL large.cpp)
target_link_libraries(review_of_large_networks PRIVATE test_main)
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  if(NOT TARGET portable_tests)
    add_custom_target(portable_tests)
  endif()
  add_dependencies(portable_tests review_of_large_networks)
endif()

if(CONSTSHAPE_BUILD_EXAMPLES AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME example.review
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/example.sh $<TARGET_FILE:resnet50_review> ${CMAKE_CXX_COMPILER} ${boost_folders})
  set_tests_properties(example.review PROPERTIES LABELS examples)
endif()
