add_executable(resnet50_review main.cpp)
target_link_libraries(resnet50_review PRIVATE constshape::constshape)
