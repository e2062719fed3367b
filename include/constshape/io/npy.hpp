#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <constshape/io/byte_source.hpp>
#include <constshape/io/file_kind.hpp>
#include <constshape/io/limits.hpp>
#include <constshape/io/npy_header.hpp>
#include <constshape/io/read_into.hpp>
#include <constshape/weights/failure.hpp>
#include <constshape/weights/saved_tensor.hpp>
#include <constshape/weights/status.hpp>

// An npy file is a magic string, a version, a little-endian length, a header of that length, and the array's bytes.
namespace constshape {
namespace detail {

inline Status read_npy_header(ByteSource& source, NpyHeader& header) {
  if (!npy_magic.starts_with(source.opening().substr(0, npy_magic.size()))) {
    return Status::error(R"(this is not an npy file: it does not start with \x93NUMPY)");
  }
  std::vector<std::byte> bytes;
  if (Status status = source.read(npy_magic.size() + 2, "the signature", bytes); !status) return status;
  const auto major = std::to_integer<int>(bytes[npy_magic.size()]);
  const auto minor = std::to_integer<int>(bytes[npy_magic.size() + 1]);
  if (major < 1 || major > 3 || minor != 0) {
    return failure({"the npy version is ", major, ".", minor, ", and only 1.0, 2.0 and 3.0 can be read"});
  }

  if (Status status = source.read(major == 1 ? 2 : 4, "the header's length", bytes); !status) return status;
  const std::uint32_t length =
      major == 1 ? load_little_endian<std::uint16_t>(bytes.data()) : load_little_endian<std::uint32_t>(bytes.data());
  if (Status status = source.read_header(length, file_limits::npy_header_bytes, bytes); !status) return status;
  return parse_npy_header(as_characters(bytes), header);
}

inline void reverse_each_element(std::span<std::byte> bytes, std::size_t element_size) {
  for (std::size_t at = 0; at < bytes.size(); at += element_size) std::reverse(&bytes[at], &bytes[at] + element_size);
}

/// Copies an array whose first index varies fastest to one whose last index does.
inline void copy_to_row_major(const NpyHeader& header, std::span<const std::byte> columns, std::span<std::byte> rows) {
  struct Counter {
    std::size_t extent;
    std::size_t stride;  // In `rows`.
    std::size_t index;
  };
  if (rows.empty()) return;
  std::vector<Counter> odometer;
  std::size_t stride = rows.size();
  for (const std::int64_t declared : header.shape) {
    const auto extent = static_cast<std::size_t>(declared);
    stride /= extent;
    if (extent > 1) odometer.push_back({extent, stride, 0});
  }

  std::size_t to = 0;
  for (std::size_t from = 0; from < columns.size(); from += header.element_size) {
    std::memcpy(&rows[to], &columns[from], header.element_size);
    for (Counter& counter : odometer) {
      if (++counter.index < counter.extent) {
        to += counter.stride;
        break;
      }
      counter.index = 0;
      to -= (counter.extent - 1) * counter.stride;
    }
  }
}

inline Status parse_npy(ByteSource& source, SavedTensor& tensor) {
  if (Status status = check_file_kind(source.opening(), npy_file); !status) return status;
  NpyHeader header;
  if (Status status = read_npy_header(source, header); !status) return status;

  const std::string title = compose({"the array (", header.type, ", ", shape_text(header.shape), ")"});
  const auto size = checked_size(header.shape, static_cast<std::int64_t>(header.element_size));
  if (!size) return failure({title, " has a shape that is negative or too large"});
  if (*size < source.remaining()) {
    return failure({title, " needs ", *size, " bytes, but ", source.remaining(),
                    " follow the header; save one array to each file"});
  }
  tensor = {header.type, header.shape, {}};
  if (Status status = source.read(*size, title, tensor.bytes); !status) return status;

  if (header.big_endian) reverse_each_element(tensor.bytes, header.element_size);
  if (header.fortran_order) {
    const std::vector<std::byte> columns = std::exchange(tensor.bytes, {});
    if (Status status = allocate_bytes(columns.size(), title, tensor.bytes); !status) return status;
    copy_to_row_major(header, columns, tensor.bytes);
  }
  return {};
}

}  // namespace detail

/// Replaces `tensor` with the float, integer or bool array of an npy file, made row-major and little-endian.
/// A failure leaves `tensor` as it was.
inline Status read_npy(const std::string& path, SavedTensor& tensor) {
  return detail::read_into(tensor, path, detail::parse_npy);
}

/// The same for a file that is already in memory. The tensor owns a copy of its bytes.
inline Status read_npy(std::span<const std::byte> file, SavedTensor& tensor) {
  return detail::read_into(tensor, file, detail::parse_npy);
}

}  // namespace constshape
