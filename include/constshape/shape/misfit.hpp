#pragma once

// Why some memory is not a view of a shape. One rule serves the compiler, the host and device code.

#include <constshape/diagnostics/abort.hpp>
#include <constshape/diagnostics/fault.hpp>
#include <constshape/diagnostics/text.hpp>
#include <constshape/shape/axis.hpp>
#include <constshape/shape/host_device.hpp>

#include <cstdint>
#include <cstdio>
#include <string_view>

namespace constshape {
namespace detail {

struct Misfit {
  const char* format = nullptr;  ///< Null if it fits. Its first %lld is `got`, and its second `expected`.
  std::int64_t got = 0;
  std::int64_t expected = 0;
  Axis axis{};       ///< The one that it is about, if any.
  int argument = 0;  ///< Counted from 1, or 0 outside a call.

  CONSTSHAPE_HOST_DEVICE constexpr explicit operator bool() const { return format != nullptr; }

  /// Not by snprintf, which firmware may lack, and a compiler cannot evaluate.
  constexpr Text<200> message() const {
    Text<200> text;
    if (argument > 0) text << "argument " << argument << ": ";
    if (axis != invalid_axis) text << "along " << to_text(axis) << ", ";
    int numbers = 0;
    for (const char* next = format; next != nullptr && *next != '\0'; next += *next == '%' ? sizeof "lld" : 1) {
      if (*next == '%')
        text << (numbers++ == 0 ? got : expected);
      else
        text << std::string_view(next, 1);
    }
    return text;
  }

  constexpr Fault fault(FaultKind kind) const {
    Fault fault = make_fault(kind, {message().view()});
    if (argument > 0) fault.facts.add(say(argument, Label::argument));
    if (axis != invalid_axis) fault.facts.add(say(axis));
    fault.facts.add(say(got, Label::got));
    fault.facts.add(say(expected, Label::expected));
    return fault;
  }
};

/// Ends the program, or in device code the kernel.
[[noreturn]] CONSTSHAPE_DETAIL_COLD CONSTSHAPE_HOST_DEVICE inline void abort_with(const Misfit& misfit) {
#ifdef CONSTSHAPE_DETAIL_DEVICE_PASS
  printf("constshape: ");
  printf(misfit.format, static_cast<long long>(misfit.got), static_cast<long long>(misfit.expected));
  printf("\n");
  CONSTSHAPE_DETAIL_END_KERNEL();
#else
  abort_with(misfit.message().c_str());
#endif
}

}  // namespace detail

/// A view, or why there is none. It is what `try_from`, `try_crop_view` and `try_subview` give.
template <class SomeView>
class [[nodiscard]] ViewOrError {
 public:
  /// Not part of the interface.
  CONSTSHAPE_HOST_DEVICE constexpr ViewOrError(SomeView view, detail::Misfit misfit) : view_(view), misfit_(misfit) {}

  /// Whether there is a view.
  CONSTSHAPE_HOST_DEVICE constexpr explicit operator bool() const { return !misfit_; }

  /// The view. If there is none, this ends the program with the message.
  CONSTSHAPE_HOST_DEVICE constexpr SomeView operator*() const {
    if (misfit_) detail::abort_with(misfit_);
    return view_;
  }

  /// Why there is no view, with both sizes. Empty if there is one.
  constexpr Text<200> message() const { return misfit_ ? misfit_.message() : Text<200>(); }

 private:
  SomeView view_;
  detail::Misfit misfit_;
};

}  // namespace constshape
