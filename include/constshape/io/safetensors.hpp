#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <constshape/diagnostics/printable.hpp>
#include <constshape/io/byte_source.hpp>
#include <constshape/io/file_kind.hpp>
#include <constshape/io/limits.hpp>
#include <constshape/io/read_into.hpp>
#include <constshape/io/safetensors_header.hpp>
#include <constshape/weights/saved_tensor.hpp>
#include <constshape/weights/status.hpp>

// A safetensors file is a 64-bit little-endian length, a JSON header of that length, and the tensors' bytes.
namespace constshape {
namespace detail {

struct SafetensorsFile {
  SavedTensors tensors;
  Metadata metadata;
};

inline Status read_safetensors_header(ByteSource& source, std::vector<SafetensorsEntry>& entries, Metadata& metadata) {
  std::vector<std::byte> bytes;
  if (Status status = source.read(8, "the header's length", bytes); !status) return status;
  const auto length = load_little_endian<std::uint64_t>(bytes.data());
  if (Status status = source.read_header(length, file_limits::safetensors_header_bytes, bytes); !status) return status;
  return parse_safetensors_header(as_characters(bytes), entries, metadata);
}

/// Gives each entry a tensor with no bytes yet.
inline Status declare_tensors(std::span<const SafetensorsEntry> entries, SavedTensors& tensors) {
  for (const SafetensorsEntry& entry : entries) {
    if (!tensors.try_emplace(entry.name, SavedTensor{entry.type, entry.shape, {}}).second) {
      return Status::error("tensor " + printable_name(entry.name) + " appears twice in the header");
    }
  }
  return {};
}

/// Checks that the sorted entries cover the data exactly once, so that together they need no more memory than it does.
inline Status check_data_coverage(std::span<const SafetensorsEntry> entries, std::size_t data_size) {
  const SafetensorsEntry* previous = nullptr;
  std::int64_t covered = 0;
  for (const SafetensorsEntry& entry : entries) {
    const auto placed = [&] { return entry.title() + " at " + entry.offsets(); };
    if (std::cmp_greater(entry.end, data_size)) {
      return truncated_file(placed() + " runs past the end of the " + std::to_string(data_size) + " bytes of data");
    }
    if (previous && entry.begin < covered) {
      return Status::error(placed() + " overlaps " + previous->title() + " at " + previous->offsets());
    }
    if (entry.begin > covered) {
      return Status::error(placed() + " follows a hole of " + std::to_string(entry.begin - covered) +
                           " bytes that belong to no tensor");
    }
    previous = &entry;
    covered = entry.end;
  }
  const std::size_t surplus = data_size - static_cast<std::size_t>(covered);
  if (surplus != 0) return Status::error("the last " + std::to_string(surplus) + " bytes belong to no tensor");
  return {};
}

inline Status parse_safetensors(ByteSource& source, SafetensorsFile& file) {
  if (Status status = check_file_kind(source.opening(), safetensors_file); !status) return status;
  std::vector<SafetensorsEntry> entries;
  if (Status status = read_safetensors_header(source, entries, file.metadata); !status) return status;
  if (Status status = declare_tensors(entries, file.tensors); !status) return status;

  std::sort(entries.begin(), entries.end(), [](const SafetensorsEntry& a, const SafetensorsEntry& b) {
    return std::pair(a.begin, a.end) < std::pair(b.begin, b.end);
  });
  if (Status status = check_data_coverage(entries, source.remaining()); !status) return status;

  for (const SafetensorsEntry& entry : entries) {
    const auto size = static_cast<std::uint64_t>(entry.end - entry.begin);
    if (Status status = source.read(size, entry.title(), file.tensors[entry.name].bytes); !status) return status;
  }
  return {};
}

template <class Origin>
Status read_tensors(const Origin& origin, SavedTensors& tensors, Metadata* metadata) {
  SafetensorsFile file;
  if (Status status = read_into(file, origin, parse_safetensors); !status) return status;
  tensors = std::move(file.tensors);
  if (metadata) *metadata = std::move(file.metadata);
  return {};
}

}  // namespace detail

/// Replaces `tensors` with those of a safetensors file, whatever their types. A failure leaves `tensors` as it was.
inline Status read_safetensors(const std::string& path, SavedTensors& tensors, Metadata* metadata = nullptr) {
  return detail::read_tensors(path, tensors, metadata);
}

/// The same for a file that is already in memory. The tensors own copies of their bytes.
inline Status read_safetensors(std::span<const std::byte> file, SavedTensors& tensors, Metadata* metadata = nullptr) {
  return detail::read_tensors(file, tensors, metadata);
}

}  // namespace constshape
