// From reset to the program. There is no heap, and no static constructor is run.

#include <cstdint>

#include "board.hpp"

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables, performance-no-int-to-ptr)
extern "C" {

// From memory.ld.
extern char data_start[], data_end[], data_in_flash[], bss_start[], bss_end[];

[[noreturn]] void reset() {
  *reinterpret_cast<volatile std::uint32_t*>(0xE000ED88) = 0xFU << 20;  // CPACR: turns the FPU on.
  asm volatile("dsb\nisb" ::: "memory");
  __builtin_memcpy(data_start, data_in_flash, static_cast<unsigned>(+data_end - +data_start));
  __builtin_memset(bss_start, 0, static_cast<unsigned>(+bss_end - +bss_start));
  board::exit(firmware());
}
}
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables, performance-no-int-to-ptr)

namespace {

[[noreturn]] void fault() {
  board::print("The processor has faulted.\n");
  board::exit(false);
}

// Reset, NMI and HardFault. No other exception is enabled.
[[gnu::section(".vectors"), gnu::used]] void (*const vectors[])() = {reset, fault, fault};

}  // namespace
