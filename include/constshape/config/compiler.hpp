#pragma once

// The compilers' extensions that the library uses. Each extension has a standard C++20 form beside it, which any other
// compiler gets. So does every compiler if CONSTSHAPE_NO_EXTENSIONS is defined. Only kernels and guards for a
// particular processor have others.

// After #error a compiler carries on, and gives hundreds more. A missing file is the one thing that stops them all.
#if __cplusplus < 202002L && !(defined(_MSVC_LANG) && _MSVC_LANG >= 202002L)
#include <constshape needs C++20. Compile with -std=c++20 or -std=gnu++20>  // This is a message: no file is missing.
#endif

// NOLINTBEGIN(modernize-macro-to-enum): they are for #if.

// Which extensions there are. nvcc imitates its host compiler, but has a front end of its own.

#if defined(__CUDACC__)
#define CONSTSHAPE_DETAIL_NVCC
#elif defined(CONSTSHAPE_NO_EXTENSIONS) || defined(__EDG__)
#elif defined(__clang__)
#define CONSTSHAPE_DETAIL_CLANG __clang_major__
#elif defined(__GNUC__)
#define CONSTSHAPE_DETAIL_GCC __GNUC__
#endif

#if defined(CONSTSHAPE_DETAIL_GCC) || defined(CONSTSHAPE_DETAIL_CLANG) || defined(CONSTSHAPE_DETAIL_NVCC)
#define CONSTSHAPE_DETAIL_GNU_EXTENSIONS
#endif

#define CONSTSHAPE_DETAIL_PRAGMA(text) _Pragma(#text)

// Builtins. Unlike the library's forms they need no header, cost constant evaluation one step, and work on a GPU.

#ifdef CONSTSHAPE_DETAIL_GNU_EXTENSIONS
#define CONSTSHAPE_DETAIL_BIT_CAST(To, ...) __builtin_bit_cast(To, __VA_ARGS__)
#define CONSTSHAPE_DETAIL_MEMCPY __builtin_memcpy
#define CONSTSHAPE_DETAIL_CONVERT_LANES __builtin_convertvector
#define CONSTSHAPE_DETAIL_CALLER_FILE __builtin_FILE()
#define CONSTSHAPE_DETAIL_CALLER_LINE __builtin_LINE()
#define CONSTSHAPE_DETAIL_SIGNATURE __PRETTY_FUNCTION__
#else
#include <bit>
#include <cstring>
#include <source_location>
#include <string_view>
#define CONSTSHAPE_DETAIL_BIT_CAST(To, ...) std::bit_cast<To>(__VA_ARGS__)
#define CONSTSHAPE_DETAIL_MEMCPY std::memcpy
#define CONSTSHAPE_DETAIL_CONVERT_LANES(x, To) static_cast<To>(x)
#define CONSTSHAPE_DETAIL_CALLER_FILE std::source_location::current().file_name()
#define CONSTSHAPE_DETAIL_CALLER_LINE static_cast<int>(std::source_location::current().line())
#define CONSTSHAPE_DETAIL_SIGNATURE std::string_view(std::source_location::current().function_name())
#endif

// Stopping the program. Firmware has nowhere to print, and its printf and abort would bring in a heap.

#if defined(__unix__) || defined(__APPLE__) || defined(_WIN32) || defined(ESP_PLATFORM)
#define CONSTSHAPE_DETAIL_HAS_STDERR
#endif

#ifdef CONSTSHAPE_DETAIL_GNU_EXTENSIONS
#define CONSTSHAPE_DETAIL_TRAP() __builtin_trap()
#else
#include <cstdlib>
#define CONSTSHAPE_DETAIL_TRAP() std::abort()
#endif

// Constant evaluation.

#ifdef CONSTSHAPE_DETAIL_CLANG
#define CONSTSHAPE_DETAIL_CONSTANT_MEMCPY __builtin_memcpy
#endif

// g++ remembers what a call returned, and from version 12 pays nothing for the part of an array that is never written.
#if defined(CONSTSHAPE_DETAIL_GCC) && CONSTSHAPE_DETAIL_GCC >= 12
#define CONSTSHAPE_DETAIL_UNWRITTEN_ARRAYS_ARE_FREE
#endif

// How an error can show a computed text. With none of these, it shows only types and numbers.

#if defined(CONSTSHAPE_DETAIL_NVCC)
#elif __cpp_static_assert >= 202306L && (defined(CONSTSHAPE_DETAIL_CLANG) || __cplusplus > 202302L)
#define CONSTSHAPE_DETAIL_PRINTS_COMPUTED_MESSAGES
#elif defined(CONSTSHAPE_DETAIL_GCC)
#define CONSTSHAPE_DETAIL_PRINTS_STRING_ARGUMENTS
#elif defined(CONSTSHAPE_DETAIL_CLANG) && CONSTSHAPE_DETAIL_CLANG >= 19
#define CONSTSHAPE_DETAIL_PRINTS_SHORT_STRING_ARGUMENTS
#endif

// Clang offers C++26's static_assert in C++20 too, with a warning.
#ifdef CONSTSHAPE_DETAIL_CLANG
#define CONSTSHAPE_DETAIL_BEGIN_CXX26 \
  _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wc++26-extensions\"")
#define CONSTSHAPE_DETAIL_END_CXX26 _Pragma("clang diagnostic pop")
#else
#define CONSTSHAPE_DETAIL_BEGIN_CXX26
#define CONSTSHAPE_DETAIL_END_CXX26
#endif

// After a parameter, or a member function's own qualifiers: the result points into it. Clang warns if it dies first.
#ifdef CONSTSHAPE_DETAIL_CLANG
#define CONSTSHAPE_DETAIL_LIFETIME_BOUND [[clang::lifetimebound]]
#else
#define CONSTSHAPE_DETAIL_LIFETIME_BOUND
#endif

// CUDA.

#ifdef CONSTSHAPE_DETAIL_NVCC
#define CONSTSHAPE_DETAIL_HOST_DEVICE __host__ __device__
// If such a function calls one for the host, nvcc only warns, and drops the kernel's body. The call is in the user's
// code, and only a pragma that comes before it counts, so this one holds to the end of the file.
#pragma nv_diag_error 20011, 20013
// Before a template for both that may be given a type which only the host can use.
#define CONSTSHAPE_DETAIL_MAY_CALL_HOST _Pragma("nv_exec_check_disable")
#else
#define CONSTSHAPE_DETAIL_HOST_DEVICE
#define CONSTSHAPE_DETAIL_MAY_CALL_HOST
#endif

// In a template, nvcc 12.2 garbles the designated initialisers that are passed to an overloaded function.
#if !defined(CONSTSHAPE_DETAIL_NVCC) || __CUDACC_VER_MAJOR__ >= 13
#define CONSTSHAPE_DETAIL_OVERLOADS_KEEP_DESIGNATORS
#endif

#ifdef __CUDA_ARCH__
#define CONSTSHAPE_DETAIL_DEVICE_PASS
#define CONSTSHAPE_DETAIL_END_KERNEL() __trap()
#endif

// Hints to the optimiser.

#if defined(__SANITIZE_ADDRESS__)
#define CONSTSHAPE_DETAIL_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define CONSTSHAPE_DETAIL_SANITIZED
#endif
#endif

// Kernel code is always inlined. That folds its static geometry, and leaves the linker no copy that was compiled for
// another instruction set. Under a sanitizer it would only multiply the time that a build takes.
#if defined(CONSTSHAPE_DETAIL_GNU_EXTENSIONS) && !defined(CONSTSHAPE_DETAIL_SANITIZED)
#define CONSTSHAPE_DETAIL_INLINE [[gnu::always_inline]] inline
#define CONSTSHAPE_DETAIL_INLINE_LAMBDA __attribute__((always_inline))
#else
#define CONSTSHAPE_DETAIL_INLINE inline
#define CONSTSHAPE_DETAIL_INLINE_LAMBDA
#endif

#ifdef CONSTSHAPE_DETAIL_GNU_EXTENSIONS
#define CONSTSHAPE_DETAIL_COLD [[gnu::cold]]
#define CONSTSHAPE_DETAIL_NOINLINE [[gnu::noinline]]
#define CONSTSHAPE_DETAIL_PREFETCH(address) __builtin_prefetch(address, 0, 2)
#define CONSTSHAPE_DETAIL_PREFETCH_NEAR(address) __builtin_prefetch(address, 0, 3)
#else
#define CONSTSHAPE_DETAIL_COLD
#define CONSTSHAPE_DETAIL_NOINLINE
#define CONSTSHAPE_DETAIL_PREFETCH(address) static_cast<void>(address)
#define CONSTSHAPE_DETAIL_PREFETCH_NEAR(address) static_cast<void>(address)
#endif

#if defined(CONSTSHAPE_DETAIL_DEVICE_PASS) || (defined(CONSTSHAPE_DETAIL_GNU_EXTENSIONS) && defined(__clang__))
#define CONSTSHAPE_DETAIL_UNROLL_BY(turns, gcc_turns) CONSTSHAPE_DETAIL_PRAGMA(unroll turns)
#elif defined(CONSTSHAPE_DETAIL_NVCC)  // nvcc does not know the pragma, but passes it on to g++.
#define CONSTSHAPE_DETAIL_UNROLL_BY(turns, gcc_turns)                                                           \
  _Pragma("nv_diagnostic push") _Pragma("nv_diag_suppress 1675") CONSTSHAPE_DETAIL_PRAGMA(GCC unroll gcc_turns) \
      _Pragma("nv_diagnostic pop")
#elif defined(CONSTSHAPE_DETAIL_GCC)
#define CONSTSHAPE_DETAIL_UNROLL_BY(turns, gcc_turns) CONSTSHAPE_DETAIL_PRAGMA(GCC unroll gcc_turns)
#else
#define CONSTSHAPE_DETAIL_UNROLL_BY(turns, gcc_turns)
#endif

// Hides a vector's value from g++ on x86, at no cost. Tests set the lanes, to ones that may fit no register.
#if defined(CONSTSHAPE_DETAIL_GCC) && defined(__FMA__) && !defined(CONSTSHAPE_DETAIL_LANES) && !defined(__CUDACC__)
#define CONSTSHAPE_DETAIL_CONCEAL(vector) __asm__("" : "+v"(vector))
#else
#define CONSTSHAPE_DETAIL_CONCEAL(vector) static_cast<void>(vector)
#endif

// The standard has no way to put a macro aside. It has a compiler ignore the pragmas that it does not know.

#define CONSTSHAPE_DETAIL_PUSH_MACRO(name) CONSTSHAPE_DETAIL_PRAGMA(push_macro(name))
#define CONSTSHAPE_DETAIL_POP_MACRO(name) CONSTSHAPE_DETAIL_PRAGMA(pop_macro(name))

// NOLINTEND(modernize-macro-to-enum)
