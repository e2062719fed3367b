#pragma once

#include <constshape/config/compiler.hpp>

#include <string>
#include <utility>

namespace constshape {

/// The outcome of something that can fail at run time. The library never throws.
class [[nodiscard]] Status {
 public:
  Status() = default;

#ifdef CONSTSHAPE_DETAIL_NVCC  // nvcc would take each assignment for a Status that is discarded.
  Status(const Status&) = default;
  Status(Status&&) = default;
  void operator=(Status other) noexcept {
    ok_ = other.ok_;
    message_ = std::move(other.message_);
  }
#endif

  /// A failure with this cause.
  static Status error(std::string message) {
    Status status;
    status.ok_ = false;
    status.message_ = std::move(message);
    return status;
  }

  [[nodiscard]] bool ok() const { return ok_; }  ///< Whether it succeeded.
  explicit operator bool() const { return ok_; }

  /// The cause of a failure; empty after a success.
  [[nodiscard]] const std::string& message() const { return message_; }

 private:
  bool ok_ = true;
  std::string message_;
};

}  // namespace constshape
