// Only generated programs use the runner. This shows all of it to clang-tidy.

#include <constshape/runner.hpp>
#include <constshape/runner/separate.hpp>
