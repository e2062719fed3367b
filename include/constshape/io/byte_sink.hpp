#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#if defined(__unix__) || defined(__APPLE__)
#include <sys/stat.h>
#endif

#include <constshape/io/read_into.hpp>
#include <constshape/weights/failure.hpp>
#include <constshape/weights/status.hpp>

namespace constshape::detail {

/// False for a device, a pipe or a link, which must be written through, and where renaming cannot replace a file.
inline bool can_be_replaced([[maybe_unused]] const std::string& path) {
#if defined(__unix__) || defined(__APPLE__)
  struct stat facts{};
  return lstat(path.c_str(), &facts) != 0 || S_ISREG(facts.st_mode);
#else
  return false;
#endif
}

/// A file that is written from front to back. It keeps the first failure, and takes its name only once it is whole.
class ByteSink {
 public:
  explicit ByteSink(std::string path) : path_(std::move(path)) {
    if (path_.empty() || path_.find('\0') != std::string::npos) {
      status_ = Status::error("the path is empty or contains a null character");
      return;
    }
    if (!can_be_replaced(path_)) {
      file_ = std::fopen(path_.c_str(), "wb");
    } else {
      for (int attempt = 0; !file_ && (attempt == 0 || errno == EEXIST); ++attempt)
        file_ = std::fopen((draft_ = compose({path_, ".part", attempt})).c_str(), "wbx");
    }
    if (!file_) {
      fail("cannot create the file");
      draft_.clear();
    }
  }

  ByteSink(const ByteSink&) = delete;
  ByteSink& operator=(const ByteSink&) = delete;

  ~ByteSink() {
    if (file_) std::fclose(file_);
    if (!draft_.empty()) std::remove(draft_.c_str());
  }

  void write(std::span<const std::byte> bytes) {
    if (status_ && !bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size())
      fail("cannot write the file");
  }

  void write(std::string_view text) { write(std::as_bytes(std::span(text))); }

  /// Ends the writing, but leaves the file to take its name at `finish`.
  Status close() {
    if (file_ != nullptr && std::fclose(std::exchange(file_, nullptr)) != 0) fail("cannot write the file");
    return status_;
  }

  Status finish() {
    if (close() && !draft_.empty() && std::rename(draft_.c_str(), path_.c_str()) != 0) fail("cannot replace the file");
    if (status_) draft_.clear();
    return status_;
  }

 private:
  void fail(std::string_view action) {
    const int code = errno;
    if (status_) status_ = failure_in(path_, failure({action, ": ", std::generic_category().message(code)}));
  }

  std::string path_;
  std::string draft_;
  std::FILE* file_ = nullptr;
  Status status_;
};

/// The lowest `size` bytes of a number.
inline std::string little_endian(std::uint64_t number, std::size_t size) {
  std::string bytes;
  for (; bytes.size() < size; number >>= 8) bytes += static_cast<char>(number & 0xFFU);
  return bytes;
}

}  // namespace constshape::detail
