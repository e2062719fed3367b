#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <memory>
#include <new>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include <constshape/weights/failure.hpp>
#include <constshape/weights/status.hpp>

namespace constshape::detail {

inline std::string_view as_characters(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline Status truncated_file(const std::string& evidence) {
  return failure({"the file is truncated: ", evidence, "; copy or download it again"});
}

/// Resizes `bytes`. A vector can report a lack of memory only by throwing, so this asks the allocator first.
inline Status allocate_bytes(std::size_t size, std::string_view what, std::vector<std::byte>& bytes) {
  void* const trial = ::operator new(size, std::nothrow);
  if (!trial) return failure({"there is not enough memory for the ", size, " bytes of ", what});
  ::operator delete(trial);
  bytes.resize(size);
  return {};
}

/// A file or a block of memory.
/// Its size is known from the start, so no count that a file declares is allocated unless the bytes are there.
class ByteSource {
 public:
  ByteSource() = default;
  explicit ByteSource(std::span<const std::byte> memory)
      : memory_(memory), opening_(as_characters(memory).substr(0, opening_size)), size_(memory.size()) {}

  Status open(const std::string& path) {
    if (path.find('\0') != std::string::npos) return Status::error("a path cannot contain a null character");
    file_.reset(std::fopen(path.c_str(), "rb"));
    if (!file_) return system_failure("cannot open the file");

    // A directory opens, and may even claim a size; only reading shows what it is.
    opening_.resize(opening_size);
    opening_.resize(std::fread(opening_.data(), 1, opening_size, file_.get()));
    if (std::ferror(file_.get()) != 0) return system_failure("cannot read the file");

    const long size = std::fseek(file_.get(), 0, SEEK_END) == 0 ? std::ftell(file_.get()) : -1;
    if (size < 0 || std::fseek(file_.get(), 0, SEEK_SET) != 0) return system_failure("cannot find the file's size");
    size_ = static_cast<std::size_t>(size);
    return {};
  }

  /// The first bytes, which are enough to tell formats apart.
  std::string_view opening() const { return opening_; }
  std::size_t position() const { return position_; }
  std::size_t remaining() const { return size_ - position_; }

  /// Replaces `bytes` with the next `count`. `what` names them in a message.
  Status read(std::uint64_t count, std::string_view what, std::vector<std::byte>& bytes) {
    if (count > remaining())
      return truncated_file(compose({what, " needs ", count, " bytes, with only ", remaining(), " left"}));
    if (Status status = allocate_bytes(static_cast<std::size_t>(count), what, bytes); !status) return status;
    return read_at(position_, what, bytes);
  }

  /// Fills `bytes` from `position` on. They must lie within the size.
  Status read_at(std::size_t position, std::string_view what, std::span<std::byte> bytes) {
    if (bytes.empty()) return {};
    if (!file_) {
      std::memcpy(bytes.data(), &memory_[position], bytes.size());
    } else if (position != position_ && std::fseek(file_.get(), static_cast<long>(position), SEEK_SET) != 0) {
      return system_failure(compose({"cannot read ", what}));
    } else if (std::fread(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) {
      if (std::ferror(file_.get()) != 0) return system_failure(compose({"cannot read ", what}));
      return failure({"the file became shorter while ", what, " was being read"});
    }
    position_ = position + bytes.size();
    return {};
  }

  /// Reads a header whose length the file has declared.
  Status read_header(std::uint64_t length, std::size_t limit, std::vector<std::byte>& bytes) {
    if (length <= limit) return read(length, "the header", bytes);
    return failure({"the header claims ", length, " bytes, over the limit of ", limit,
                    "; the file is damaged or is in another format"});
  }

 private:
  static constexpr std::size_t opening_size = 512;

  struct CloseFile {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  static Status system_failure(std::string_view action) {
    const int code = errno;
    if (code == EISDIR) return Status::error("this is a directory; name a file inside it");
    return failure({action, ": ", std::generic_category().message(code)});
  }

  std::unique_ptr<std::FILE, CloseFile> file_;
  std::span<const std::byte> memory_;
  std::string opening_;
  std::size_t size_ = 0;
  std::size_t position_ = 0;
};

}  // namespace constshape::detail
