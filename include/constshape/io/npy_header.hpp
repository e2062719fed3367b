#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <constshape/diagnostics/printable.hpp>
#include <constshape/io/header_scanner.hpp>
#include <constshape/weights/failure.hpp>
#include <constshape/weights/status.hpp>

// An npy header is a Python literal: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
namespace constshape::detail {

struct NpyHeader {
  std::string type;  ///< In safetensors' spelling.
  std::size_t element_size = 1;
  bool big_endian = false;
  bool fortran_order = false;
  std::vector<std::int64_t> shape;
};

/// No key or dtype that we read has an escape in it.
inline std::string_view scan_python_string(HeaderScanner& scanner) {
  const std::string_view quote = scanner.next_is("\"") ? "\"" : "'";
  scanner.expect(quote);
  const std::string_view text = scanner.rest().substr(0, scanner.rest().find(quote));
  scanner.advance(text.size());
  scanner.expect(quote);
  return text;
}

inline bool scan_python_bool(HeaderScanner& scanner) {
  if (scanner.accept("True")) return true;
  if (!scanner.accept("False")) scanner.fail_expecting("True or False");
  return false;
}

inline void scan_python_shape(HeaderScanner& scanner, std::vector<std::int64_t>& shape) {
  scanner.expect("(");
  while (scanner.ok() && !scanner.accept(")")) {
    scanner.extend(shape);
    scanner.take("L");                                                    // Python 2's mark for a long integer.
    if (shape.size() == 1 || !scanner.next_is(")")) scanner.expect(",");  // (3) is a number, not a tuple.
  }
}

struct NpySpelling {
  std::string_view numpy;
  std::string_view safetensors;
};

inline constexpr NpySpelling npy_spellings[] = {
    {"f2", "F16"}, {"f4", "F32"}, {"f8", "F64"}, {"b1", "BOOL"}, {"i1", "I8"},  {"i2", "I16"},
    {"i4", "I32"}, {"i8", "I64"}, {"u1", "U8"},  {"u2", "U16"},  {"u4", "U32"}, {"u8", "U64"},
};

/// Reads a dtype such as "<f4": a byte order, a kind and a size in bytes.
inline Status decode_npy_dtype(std::string_view dtype, NpyHeader& header) {
  const std::string_view code = dtype.substr(dtype.find_first_of("<>|=") == 0 ? 1 : 0);
  const auto fault = [&](const char* cause) { return failure({"the dtype ", printable_name(dtype), cause}); };
  if (code.starts_with('O')) return fault(" means pickled Python objects; convert the array with astype('float32')");

  for (const NpySpelling& spelling : npy_spellings) {
    if (spelling.numpy != code) continue;
    header.type = spelling.safetensors;
    header.element_size = static_cast<std::size_t>(code.back() - '0');
    header.big_endian = dtype.starts_with('>');
    if (header.element_size == 1 || header.big_endian || dtype.starts_with('<')) return {};
    return fault(" does not state its byte order; save the array with numpy.save");
  }
  return fault(" is not a float, integer or bool of up to 64 bits; convert the array with astype('float32')");
}

inline Status parse_npy_header(std::string_view text, NpyHeader& header) {
  HeaderScanner scanner(text);
  std::string_view dtype;
  bool has_dtype = false;
  bool has_order = false;
  bool has_shape = false;
  scanner.expect("{");
  while (scanner.ok() && !scanner.accept("}")) {
    const std::string_view key = scan_python_string(scanner);
    scanner.expect(":");
    if (key == "descr") {
      if (scanner.next_is("[")) return Status::error("the dtype is structured; save each field as an array of its own");
      scanner.note_key(key, has_dtype);
      dtype = scan_python_string(scanner);
    } else if (key == "fortran_order") {
      scanner.note_key(key, has_order);
      header.fortran_order = scan_python_bool(scanner);
    } else if (key == "shape") {
      scanner.note_key(key, has_shape);
      scan_python_shape(scanner, header.shape);
    } else {
      scanner.fail(compose({"the key ", printable_name(key), " is unknown"}));
    }
    if (!scanner.next_is("}")) scanner.expect(",");
  }
  scanner.require_key("descr", has_dtype);
  scanner.require_key("fortran_order", has_order);
  scanner.require_key("shape", has_shape);
  scanner.expect_end();
  return scanner.ok() ? decode_npy_dtype(dtype, header) : scanner.status();
}

}  // namespace constshape::detail
