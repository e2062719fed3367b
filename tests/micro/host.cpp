// The board, on a host. The arena is on the heap and of its exact size, so AddressSanitizer does the watching.

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <vector>

#include "board.hpp"
#include "watch.hpp"

namespace {

std::FILE* stream(std::intptr_t handle) { return reinterpret_cast<std::FILE*>(handle); }  // NOLINT(*-int-to-ptr)

}  // namespace

namespace board {

void print(const char* text) { std::cout << text; }
void print(std::int64_t number) { std::cout << number; }
void exit(bool succeeded) { std::exit(succeeded ? 0 : 1); }  // NOLINT(concurrency-mt-unsafe): it has one thread
std::int64_t nanoseconds_passed() { return 0; }

File::File(const char* name, Mode mode)
    : handle_(reinterpret_cast<std::intptr_t>(std::fopen(name, mode == Mode::read ? "rb" : "wb"))) {}

File::~File() {
  if (handle_ != 0) static_cast<void>(std::fclose(stream(handle_)));
}

bool File::read(void* to, std::size_t bytes) const {
  return handle_ != 0 && std::fread(to, 1, bytes, stream(handle_)) == bytes;
}

bool File::write(const void* from, std::size_t bytes) const {
  return handle_ != 0 && std::fwrite(from, 1, bytes, stream(handle_)) == bytes;
}

}  // namespace board

namespace test {

void* watch(std::size_t bytes) {
  static std::vector<std::byte> arena;
  return (arena = std::vector(bytes, std::byte{0xA5})).data();
}

std::int64_t stop_watching() { return 0; }
void trap_unaligned(bool /*on*/) {}

}  // namespace test

int main() { return firmware() ? 0 : 1; }
