// The core's peak rates of multiply-adds, as a shared library for machine.py.

#include <constshape/cpu.hpp>
#include <constshape/profile.hpp>

#include <cstdint>

#pragma GCC visibility push(default)
extern "C" {

const char* instruction_set() { return constshape::cpu::instruction_set; }

double float_peak() { return constshape::cpu::peak_macs_per_second<float>(); }

double int8_peak() { return constshape::cpu::peak_macs_per_second<std::int8_t>(); }
}
#pragma GCC visibility pop
