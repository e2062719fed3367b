#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include <constshape/io/byte_sink.hpp>
#include <constshape/io/file_kind.hpp>
#include <constshape/io/limits.hpp>
#include <constshape/io/npy_header.hpp>
#include <constshape/weights/failure.hpp>
#include <constshape/weights/saved_tensor.hpp>
#include <constshape/weights/status.hpp>

namespace constshape {
namespace detail {

/// All that comes before the array's bytes, in version 1.0 of the format.
inline Status make_npy_header(const SavedTensor& tensor, std::string& header) {
  std::string_view dtype;
  for (const NpySpelling& spelling : npy_spellings)
    if (spelling.safetensors == tensor.type) dtype = spelling.numpy;
  if (dtype.empty()) return failure({"NumPy has no type for ", printable_name(tensor.type)});
  if (tensor.shape.size() > file_limits::rank) return Status::error("the array has too many dimensions");
  if (const Status status = check_byte_count(tensor, dtype.back() - '0'); !status)
    return failure({"the array ", status.message()});

  std::string text =
      compose({"{'descr': '", dtype.back() == '1' ? "|" : "<", dtype, "', 'fortran_order': False, 'shape': ("});
  for (const std::int64_t extent : tensor.shape) text += compose({text.back() == '(' ? "" : ", ", extent});
  text += tensor.shape.size() == 1 ? ",), }" : "), }";
  constexpr std::size_t before_text = npy_magic.size() + 4;
  text.append(63 - (before_text + text.size()) % 64, ' ') += '\n';
  header = compose({npy_magic, little_endian(1, 2), little_endian(text.size(), 2), text});
  return {};
}

}  // namespace detail

/// Writes an array to an npy file. A failure leaves an earlier file of that name as it was.
inline Status write_npy(const std::string& path, const SavedTensor& tensor) {
  std::string header;
  if (const Status status = detail::make_npy_header(tensor, header); !status) return detail::failure_in(path, status);
  detail::ByteSink sink(path);
  sink.write(header);
  sink.write(tensor.bytes);
  return sink.finish();
}

}  // namespace constshape
