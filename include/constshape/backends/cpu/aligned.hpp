#pragma once

#include <constshape/plan/arena.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace constshape::detail {

constexpr std::int64_t in_whole_lines(std::int64_t bytes) {
  return divide_up(bytes, arena_alignment) * arena_alignment;
}

/// Zeroed memory on the heap that starts on a cache line. A large block asks for huge pages, which are quicker both to
/// get and to walk.
class AlignedBytes {
 public:
  explicit AlignedBytes(std::size_t size) : size_(size), bytes_(nullptr, Free{alignment()}) {
    bytes_.reset(static_cast<std::byte*>(::operator new(size, alignment())));
#ifdef MADV_HUGEPAGE
    if (size >= huge_page) ::madvise(data(), size - size % huge_page, MADV_HUGEPAGE);  // It is only advice.
#endif
    std::memset(data(), 0, size);
  }

  AlignedBytes clone() const {
    AlignedBytes copy(size_);
    std::memcpy(copy.data(), data(), size_);
    return copy;
  }

  std::byte* data() { return bytes_.get(); }
  const std::byte* data() const { return bytes_.get(); }

 private:
  static constexpr std::size_t huge_page = std::size_t{2} << 20;

  struct Free {
    std::align_val_t alignment;
    void operator()(std::byte* bytes) const { ::operator delete(bytes, alignment); }
  };

  std::align_val_t alignment() const {
    return std::align_val_t{size_ >= huge_page ? huge_page : std::size_t{arena_alignment}};
  }

  std::size_t size_;
  std::unique_ptr<std::byte, Free> bytes_;
};

}  // namespace constshape::detail
