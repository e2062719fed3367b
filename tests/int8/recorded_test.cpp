#include <constshape/cpu.hpp>
#include <constshape/reference.hpp>

#include "int8/recorded.hpp"

TEST_CASE("the reference gives TensorFlow Lite's elements") { test::int8::check_recordings<cs::reference::Engine>(); }

TEST_CASE("the CPU engine gives TensorFlow Lite's elements") { test::int8::check_recordings<cs::cpu::Engine>(); }
