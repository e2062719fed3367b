# A toolchain file for Debian's gcc-arm-none-eabi with newlib. Programs run on QEMU's mps2-an386.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR arm)
set(CMAKE_CXX_COMPILER arm-none-eabi-g++)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)  # Linking needs a board's script.

set(CORTEX_FLAGS "-mcpu=cortex-m4 -mfloat-abi=hard" CACHE STRING "The processor and its floating-point convention")
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CORTEX_FLAGS)
set(CMAKE_CXX_FLAGS_INIT "${CORTEX_FLAGS} -mthumb -fno-exceptions -fno-rtti -ffunction-sections -fdata-sections -Wno-psabi")
set(CMAKE_EXE_LINKER_FLAGS_INIT "--specs=nano.specs -Wl,--gc-sections")

# With -icount, each instruction takes one nanosecond of the board's time.
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-system-arm -M mps2-an386 -nographic -monitor none -serial none -nic user,restrict=on
  -icount shift=0 -chardev stdio,id=console -semihosting-config enable=on,chardev=console -kernel)
