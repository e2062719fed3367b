#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <constshape/diagnostics/printable.hpp>
#include <constshape/io/json_scanner.hpp>
#include <constshape/weights/failure.hpp>
#include <constshape/weights/saved_tensor.hpp>
#include <constshape/weights/status.hpp>

namespace constshape::detail {

/// The width of an element, or 0 for a type that the format does not define.
inline int safetensors_element_bits(std::string_view type) {
  struct Width {
    std::string_view type;
    int bits;
  };
  static constexpr Width widths[] = {
      {"F32", 32},    {"F16", 16},        {"BF16", 16},       {"F64", 64},    {"C64", 64},    {"BOOL", 8},
      {"I8", 8},      {"I16", 16},        {"I32", 32},        {"I64", 64},    {"U8", 8},      {"U16", 16},
      {"U32", 32},    {"U64", 64},        {"F4", 4},          {"F6_E2M3", 6}, {"F6_E3M2", 6}, {"F8_E4M3", 8},
      {"F8_E5M2", 8}, {"F8_E4M3FNUZ", 8}, {"F8_E5M2FNUZ", 8}, {"F8_E8M0", 8},
  };
  for (const Width& width : widths) {
    if (width.type == type) return width.bits;
  }
  return 0;
}

/// What a header declares about one tensor. The offsets count from the end of the header.
struct SafetensorsEntry {
  std::string name;
  std::string type;
  std::vector<std::int64_t> shape;
  std::int64_t begin = 0;
  std::int64_t end = 0;

  std::size_t byte_count() const { return static_cast<std::size_t>(end - begin); }
  std::string title() const {
    return compose({"tensor ", printable_name(name), " (", type, ", ", shape_text(shape), ")"});
  }
  std::string offsets() const { return compose({"data_offsets [", begin, ", ", end, "]"}); }
};

inline void scan_safetensors_entry(JsonScanner& json, SafetensorsEntry& entry) {
  bool has_type = false;
  bool has_shape = false;
  bool has_offsets = false;
  json.object([&](const std::string& key) {
    if (key == "dtype") {
      json.note_key(key, has_type);
      entry.type = json.string();
    } else if (key == "shape") {
      json.note_key(key, has_shape);
      json.array([&] { json.extend(entry.shape); });
    } else if (key == "data_offsets") {
      json.note_key(key, has_offsets);
      json.expect("[");
      entry.begin = json.integer();
      json.expect(",");
      entry.end = json.integer();
      json.expect("]");
    } else {
      json.skip_value();  // The safetensors library ignores other keys too.
    }
  });
  json.require_key("dtype", has_type);
  json.require_key("shape", has_shape);
  json.require_key("data_offsets", has_offsets);
}

inline void scan_safetensors_metadata(JsonScanner& json, Metadata& metadata) {
  if (json.accept("null")) return;
  json.object([&](const std::string& key) {
    if (json.next_is("\"")) {
      metadata[key] = json.string();
      return;
    }
    json.skip_value();
    json.fail(compose({"__metadata__ may hold only strings, but ", printable_name(key), " has another value"}));
  });
}

/// Checks that an entry agrees with itself.
inline Status check_safetensors_entry(const SafetensorsEntry& entry) {
  const int element_bits = safetensors_element_bits(entry.type);
  if (element_bits == 0) {
    return failure({"tensor ", printable_name(entry.name), " has the unknown dtype ", printable_name(entry.type)});
  }
  const auto fault = [&](std::string_view cause) { return failure({entry.title(), " ", cause}); };
  const auto bits = checked_size(entry.shape, element_bits);
  if (!bits) return fault("has a shape that is negative or too large");
  if (*bits % 8 != 0) return fault("does not fill a whole number of bytes");
  if (entry.begin < 0 || entry.end < 0) return fault(compose({"has negative ", entry.offsets()}));
  if (entry.end < entry.begin) return fault(compose({"has reversed ", entry.offsets()}));
  const auto spanned = static_cast<std::uint64_t>(entry.end - entry.begin);
  if (spanned != *bits / 8) {
    return fault(compose({"needs ", *bits / 8, " bytes, but its ", entry.offsets(), " span ", spanned}));
  }
  return {};
}

/// Appends the header's entries in the order of the text, each one checked alone.
inline Status parse_safetensors_header(std::string_view text, std::vector<SafetensorsEntry>& entries,
                                       Metadata& metadata) {
  JsonScanner json(text);
  bool has_metadata = false;
  json.object([&](const std::string& name) {
    if (name == "__metadata__") {
      json.note_key(name, has_metadata);
      scan_safetensors_metadata(json, metadata);
      return;
    }
    SafetensorsEntry& entry = entries.emplace_back();
    entry.name = name;
    json.set_context(compose({"tensor ", printable_name(name), ": "}));
    scan_safetensors_entry(json, entry);
    json.set_context("");
    if (const Status status = check_safetensors_entry(entry); !status) json.stop(status.message());
  });
  json.expect_end();
  return json.status();
}

}  // namespace constshape::detail
