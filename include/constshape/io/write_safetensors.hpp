#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <constshape/io/byte_sink.hpp>
#include <constshape/io/json_string.hpp>
#include <constshape/io/safetensors_header.hpp>
#include <constshape/weights/failure.hpp>
#include <constshape/weights/saved_tensor.hpp>
#include <constshape/weights/status.hpp>

namespace constshape {
namespace detail {

/// Appends an entry whose bytes follow those of the others.
inline void append_entry(std::vector<SafetensorsEntry>& entries, SafetensorsEntry entry, std::size_t bytes) {
  entry.begin = entries.empty() ? 0 : entries.back().end;
  entry.end = entry.begin + static_cast<std::int64_t>(bytes);
  entries.push_back(std::move(entry));
}

/// Writes all that comes before the tensors' bytes, unless a reader would refuse it.
inline Status write_safetensors_header(ByteSink& sink, std::span<const SafetensorsEntry> entries,
                                       const Metadata& metadata) {
  std::string json = R"({"__metadata__":{)";
  for (const auto& [key, value] : metadata) {
    const auto quoted_key = exact_json_string(key);
    const auto quoted_value = exact_json_string(value);
    if (!quoted_key || !quoted_value) return failure({"the metadata ", printable_name(key), " is not UTF-8"});
    json += (json.back() == '{' ? "" : ",") + *quoted_key + ':' + *quoted_value;
  }
  json += '}';
  for (const SafetensorsEntry& entry : entries) {
    const auto name = exact_json_string(entry.name);
    if (!name || entry.name == "__metadata__")
      return failure({"the name of ", entry.title(), " is reserved or is not UTF-8"});
    if (entry.shape.size() > file_limits::rank) return failure({entry.title(), " has too many dimensions"});
    if (Status status = check_safetensors_entry(entry); !status) return status;
    json += ',' + *name + R"(:{"dtype":")" + entry.type + R"(","shape":[)";
    for (const std::int64_t extent : entry.shape) json += (json.back() == '[' ? "" : ",") + std::to_string(extent);
    json += R"(],"data_offsets":[)" + std::to_string(entry.begin) + ',' + std::to_string(entry.end) + "]}";
  }
  json += '}';
  json.append((8 - json.size() % 8) % 8, ' ');
  sink.write(little_endian(json.size(), 8));
  sink.write(json);
  return {};
}

}  // namespace detail

/// Writes tensors to a safetensors file. A failure leaves an earlier file of that name as it was.
inline Status write_safetensors(const std::string& path, const SavedTensors& tensors, const Metadata& metadata = {}) {
  // Wide elements come first, so that a reader that maps the file finds each one aligned.
  std::vector<detail::SafetensorsEntry> entries;
  for (const int bits : {64, 32, 16, 8})
    for (const auto& [name, tensor] : tensors)
      if (std::max(detail::safetensors_element_bits(tensor.type), 8) == bits)
        detail::append_entry(entries, {name, tensor.type, tensor.shape}, tensor.bytes.size());

  detail::ByteSink sink(path);
  if (const Status status = write_safetensors_header(sink, entries, metadata); !status)
    return detail::failure_in(path, status);
  for (const detail::SafetensorsEntry& entry : entries) sink.write(tensors.find(entry.name)->second.bytes);
  return sink.finish();
}

}  // namespace constshape
