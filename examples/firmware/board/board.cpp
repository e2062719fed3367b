#include "board.hpp"

#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace board {
namespace {

/// Arm's semihosting operations.
enum class Request : std::uint8_t { open = 1, close = 2, write_text = 4, write = 5, read = 6, exit = 0x20 };

/// The host takes r0 and r1 and answers in r0, just as a function does.
[[gnu::naked]] std::intptr_t ask_host(Request /*request*/, const void* /*argument*/) { asm("bkpt 0xAB\nbx lr"); }

std::intptr_t ask_host(Request request, std::initializer_list<std::intptr_t> arguments) {
  return ask_host(request, arguments.begin());
}

std::intptr_t word(const void* pointer) { return reinterpret_cast<std::intptr_t>(pointer); }
std::intptr_t word(std::size_t size) { return static_cast<std::intptr_t>(size); }

}  // namespace

void print(const char* text) { ask_host(Request::write_text, text); }

void print(std::int64_t number) {
  char text[21]{};
  char* first = &text[20];
  for (std::int64_t rest = number; rest != 0 || *first == '\0'; rest /= 10)
    *--first = static_cast<char>('0' + (rest < 0 ? -(rest % 10) : rest % 10));
  if (number < 0) *--first = '-';
  print(first);
}

void exit(bool succeeded) {
  constexpr std::intptr_t application_exit = 0x20026;
  for (;;) ask_host(Request::exit, {application_exit, succeeded ? 0 : 1});
}

std::int64_t nanoseconds_passed() {
  struct Timer {  // It counts down at 25 MHz.
    std::uint32_t enabled, value, reload;
  };
  volatile Timer& timer = *reinterpret_cast<volatile Timer*>(0x40000000);  // NOLINT(performance-no-int-to-ptr)
  const std::uint32_t ticks = timer.enabled != 0 ? UINT32_MAX - timer.value : 0;
  timer.reload = UINT32_MAX;
  timer.value = UINT32_MAX;
  timer.enabled = 1;
  return std::int64_t{ticks} * 40;
}

File::File(const char* name, Mode mode)
    : handle_(ask_host(Request::open, {word(name), mode == Mode::read ? 1 : 5, word(__builtin_strlen(name))})) {}

File::~File() {
  if (handle_ >= 0) ask_host(Request::close, {handle_});
}

bool File::read(void* to, std::size_t bytes) const {
  return handle_ >= 0 && ask_host(Request::read, {handle_, word(to), word(bytes)}) == 0;
}

bool File::write(const void* from, std::size_t bytes) const {
  return handle_ >= 0 && ask_host(Request::write, {handle_, word(from), word(bytes)}) == 0;
}

}  // namespace board
