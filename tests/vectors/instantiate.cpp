// Assembles every instruction of the int8 kernels, for a processor that need not be here.

#include <constshape/cpu.hpp>

#include "int8/recurrent_networks.hpp"
#include "vectors/networks.hpp"

template class constshape::cpu::Engine<test::awkward::Volume>;
template class constshape::cpu::Engine<test::cells::BothWays>;
