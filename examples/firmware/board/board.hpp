#pragma once

// What the program needs of the board. Text and files go by semihosting to the debugger's host, or to QEMU's.

#include <cstddef>
#include <cstdint>

/// The program, which returns whether it succeeded.
bool firmware();

namespace board {

void print(const char* text);
void print(std::int64_t number);

void print_line(const auto&... parts) {
  (print(parts), ...);
  print("\n");
}

[[noreturn]] void exit(bool succeeded);

/// Since the last call, in steps of 40. Under QEMU's `-icount shift=0`, that is a count of instructions.
std::int64_t nanoseconds_passed();

class File {
 public:
  enum class Mode : std::uint8_t { read, write };

  File(const char* name, Mode mode);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  // Each returns whether all of the bytes were moved.
  bool read(void* to, std::size_t bytes) const;
  bool write(const void* from, std::size_t bytes) const;

 private:
  std::intptr_t handle_;
};

}  // namespace board
