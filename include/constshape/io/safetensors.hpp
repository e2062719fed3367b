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
#include <constshape/weights/failure.hpp>
#include <constshape/weights/saved_tensor.hpp>
#include <constshape/weights/status.hpp>

// A safetensors file is a 64-bit little-endian length, a JSON header of that length, and the tensors' bytes.
namespace constshape {
namespace detail {

struct SafetensorsFile {
  SavedTensors tensors;
  Metadata metadata;
  std::vector<SafetensorsEntry> entries;
  std::size_t data_start = 0;
  ByteSource source;  ///< Only if the tensors' bytes are still to be read.

  std::size_t position_of(const SafetensorsEntry& entry) const {
    return data_start + static_cast<std::size_t>(entry.begin);
  }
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
      return failure({"tensor ", printable_name(entry.name), " appears twice in the header"});
    }
  }
  return {};
}

/// Checks that the entries cover the data exactly once, so that together they need no more memory than it does.
inline Status check_data_coverage(std::span<const SafetensorsEntry> entries, std::size_t data_size) {
  std::vector<const SafetensorsEntry*> sorted(entries.size());
  for (std::size_t i = 0; i < entries.size(); ++i) sorted[i] = &entries[i];
  std::sort(sorted.begin(), sorted.end(), [](const SafetensorsEntry* a, const SafetensorsEntry* b) {
    return a->begin != b->begin ? a->begin < b->begin : a->end < b->end;
  });
  const SafetensorsEntry* previous = nullptr;
  std::int64_t covered = 0;
  for (const SafetensorsEntry* next : sorted) {
    const SafetensorsEntry& entry = *next;
    const auto placed = [&] { return compose({entry.title(), " at ", entry.offsets()}); };
    if (std::cmp_greater(entry.end, data_size)) {
      return truncated_file(compose({placed(), " runs past the end of the ", data_size, " bytes of data"}));
    }
    if (previous && entry.begin < covered) {
      return failure({placed(), " overlaps ", previous->title(), " at ", previous->offsets()});
    }
    if (entry.begin > covered) {
      return failure({placed(), " follows a hole of ", entry.begin - covered, " bytes that belong to no tensor"});
    }
    previous = &entry;
    covered = entry.end;
  }
  const std::size_t surplus = data_size - static_cast<std::size_t>(covered);
  if (surplus != 0) return failure({"the last ", surplus, " bytes belong to no tensor"});
  return {};
}

/// Checks the whole file, but reads only its header.
inline Status index_safetensors(ByteSource& source, SafetensorsFile& file) {
  if (Status status = check_file_kind(source.opening(), safetensors_file); !status) return status;
  if (Status status = read_safetensors_header(source, file.entries, file.metadata); !status) return status;
  if (Status status = declare_tensors(file.entries, file.tensors); !status) return status;
  file.data_start = source.position();
  return check_data_coverage(file.entries, source.remaining());
}

/// Leaves the tensors' bytes in the file, which stays open.
inline Status open_safetensors(ByteSource& source, SafetensorsFile& file) {
  Status status = index_safetensors(source, file);
  file.source = std::move(source);
  return status;
}

inline Status parse_safetensors(ByteSource& source, SafetensorsFile& file) {
  if (Status status = index_safetensors(source, file); !status) return status;
  for (const SafetensorsEntry& entry : file.entries) {
    std::vector<std::byte>& bytes = file.tensors[entry.name].bytes;
    const std::string title = entry.title();
    if (Status status = allocate_bytes(entry.byte_count(), title, bytes); !status) return status;
    if (Status status = source.read_at(file.position_of(entry), title, bytes); !status) return status;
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
