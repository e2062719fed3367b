#pragma once

// Run-time messages. A chain of `+` on strings is inlined, with a clean-up for each temporary, and a loader has dozens
// of them, so a message is a list of pieces that one cold function joins.

#include <constshape/config/compiler.hpp>
#include <constshape/weights/status.hpp>

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace constshape::detail {

/// Text, which must outlive it, or a whole number.
class MessagePiece {
 public:
  MessagePiece(const char* text) : text_(text) {}
  MessagePiece(std::string_view text) : text_(text) {}
  MessagePiece(const std::string& text) : text_(text) {}
  MessagePiece(std::integral auto number)
      : text_(std::cmp_less(number, 0) ? "-" : ""),
        magnitude_(text_.empty() ? static_cast<std::uint64_t>(number) : 0 - static_cast<std::uint64_t>(number)),
        is_number_(true) {}

  void append_to(std::string& text) const {
    text += text_;
    if (is_number_) text += std::to_string(magnitude_);
  }

 private:
  std::string_view text_;
  std::uint64_t magnitude_ = 0;
  bool is_number_ = false;
};

CONSTSHAPE_DETAIL_COLD inline std::string compose(std::initializer_list<MessagePiece> pieces) {
  std::string text;
  for (const MessagePiece& piece : pieces) piece.append_to(text);
  return text;
}

CONSTSHAPE_DETAIL_COLD inline Status failure(std::initializer_list<MessagePiece> pieces) {
  return Status::error(compose(pieces));
}

}  // namespace constshape::detail
