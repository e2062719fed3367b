#pragma once

// What an engine or a buffer holds, and how it fails when it holds nothing of use.

#include <constshape/diagnostics/abort.hpp>
#include <constshape/weights/status.hpp>

#include <memory>
#include <string>
#include <type_traits>
#include <utility>

namespace constshape::detail {

[[noreturn, gnu::cold]] inline void abort_on_use(const char* noun, const Status& failure) {
  abort_with((std::string("the ") + noun + " was used though its status() is a failure: " + failure.message()).c_str());
}

/// Holds a `T`, which has a `noun` and a `status()`, as a value. After a move, any use but `status` ends the program.
template <class T, class Delete = std::default_delete<T>>
class Owner {
 public:
  template <class... Arguments>
  explicit Owner(std::in_place_t /*tag*/, Arguments&&... arguments)
      : object_(new T(std::forward<Arguments>(arguments)...)) {}

  Owner(const Owner& other)
    requires std::is_copy_constructible_v<T>
      : object_(other.object_ ? new T(*other.object_) : nullptr) {}

  Owner& operator=(const Owner& other)
    requires std::is_copy_constructible_v<T>
  {
    if (this != &other) *this = Owner(other);
    return *this;
  }

  Owner(Owner&&) noexcept = default;
  Owner& operator=(Owner&&) noexcept = default;
  ~Owner() = default;

  const Status& status() const { return object_ ? object_->status() : moved_from(); }

  T* operator->() const {
    if (!object_) abort_on_use(T::noun, moved_from());
    return object_.get();
  }
  T& operator*() const { return *operator->(); }

 private:
  static const Status& moved_from() {
    static const Status failure = Status::error(std::string("the ") + T::noun + " has been moved from.");
    return failure;
  }

  std::unique_ptr<T, Delete> object_;
};

}  // namespace constshape::detail
