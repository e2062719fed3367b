#pragma once

// The library's own weight file: safetensors, with each tensor named "<layer>.<role>" and in the order of
// graph/parameters.hpp; weights/int8_saved.hpp has those of int8 layers. Every later release must read version 1, so
// a change of meaning needs a new number.

#include <string>
#include <string_view>
#include <vector>

#include <constshape/graph/node.hpp>
#include <constshape/graph/parameters.hpp>
#include <constshape/io/write_safetensors.hpp>
#include <constshape/weights/axis_order.hpp>
#include <constshape/weights/failure.hpp>
#include <constshape/weights/int8_saved.hpp>
#include <constshape/weights/saved_values.hpp>
#include <constshape/weights/source.hpp>

namespace constshape::detail {

inline constexpr std::string_view native_format = "constshape";
inline constexpr std::string_view native_version = "1";

/// Where the channels are in the images that are flattened or reshaped, since later weights depend on it:
/// "channels_first", "channels_last", "both" or "none".
inline const char* flattened_layouts(const GraphView& graph) {
  bool first = false;
  bool last = false;
  for (int id = 0; id < graph.size(); ++id) {
    if (!graph[id].op->view) continue;
    const ShapeValue& in = graph.input_shape(graph[id]);
    const std::int64_t channels = in.extent(Axis::C);
    if (is_image(in.layout()) && !is_image(graph[id].shape.layout()) && channels > 1 && in.size() > in[0] * channels)
      (is_channels_first(in.layout()) ? first : last) = true;
  }
  return first ? (last ? "both" : "channels_first") : (last ? "channels_last" : "none");
}

/// The `mixed_layouts` of every reshape, in their order.
inline std::string reshaped_layouts(const GraphView& graph) {
  std::string letters;
  for (int id = 0; id < graph.size(); ++id) letters += mixed_layouts(graph, graph[id]).view();
  return letters;
}

inline Metadata native_metadata(const GraphView& graph) {
  Metadata metadata{{"format", std::string(native_format)},
                    {"format_version", std::string(native_version)},
                    {"flattened", flattened_layouts(graph)},
                    {"reshaped", reshaped_layouts(graph)}};
  for (int id = 0; id < graph.size(); ++id)
    if (const auto axes = weight_axes(graph[id]); !axes.view().empty() && !graph[id].shares)
      metadata[axes_key(graph, graph[id])] = axes.view();
  return metadata;
}

/// Whether a file with this metadata can be loaded into the graph, as one that `source` saved.
inline Status check_metadata(const Metadata& metadata, Source source, const GraphView& graph) {
  const auto value = [&](std::string_view key) {
    const auto found = metadata.find(key);
    return found == metadata.end() ? std::string_view() : std::string_view(found->second);
  };
  const bool native = value("format") == native_format;
  if (source != Source::constshape)
    return native ? Status::error("constshape wrote this file; load it without naming a source") : Status();
  if (!native)
    return Status::error("constshape did not write this file; name the framework that did, such as Source::pytorch");
  if (value("format_version") != native_version)
    return failure({"the file's format version is ", printable_name(value("format_version")),
                    ", and this release of constshape reads up to ", native_version,
                    "; use a newer release, or import the model again"});
  const std::string_view theirs = value("flattened");
  const std::string_view ours = flattened_layouts(graph);
  if (!theirs.empty() && theirs != "none" && ours != "none" && ours != theirs)
    return failure({"the weights are for a network that flattens ",
                    theirs == "both" ? "both layouts of" : printable(theirs, shown_name_bytes),
                    " images, and this one flattens another layout; call to_layout before the flatten"});
  // Either network may go on where the other ends. A file of release 0.1 has no such list.
  if (const std::string letters = reshaped_layouts(graph);
      !letters.starts_with(value("reshaped")) && !value("reshaped").starts_with(letters))
    return Status::error(
        "the weights are for a network that flattens or reshapes its images in other layouts; reshape in those, and "
        "convert with to_layout");
  return {};
}

/// Writes the float layers one tensor at a time: `values(id, role)` gives it as a vector. Then come those of `int8`.
template <class Values>
Status write_native_weights(const GraphView& graph, const std::string& path, const Values& values,
                            const SavedTensors& int8 = {}) {
  const auto for_each_tensor = [&](const auto& visit) {
    for (int id = 0; id < graph.size(); ++id)
      for (const RoleFacts& facts : roles_of(graph[id]))
        if (count_of(graph[id], facts.role) > 0 && !graph[id].shares && has_float_weights(graph[id]))
          visit(id, facts.role);
  };
  std::vector<SafetensorsEntry> entries;
  for_each_tensor([&](int id, Role role) {
    append_entry(entries, {native_name(graph, graph[id], role), "F32", native_shape(graph, graph[id], role)},
                 static_cast<std::size_t>(count_of(graph[id], role)) * sizeof(float));
  });
  const auto for_each_int8 = [&](const auto& visit) {  // Bytes come last, so that every tensor is aligned.
    for (const bool bytes : {false, true})
      for (const auto& [name, tensor] : int8)
        if ((tensor.type == "I8") == bytes) visit(name, tensor);
  };
  for_each_int8([&](const std::string& name, const SavedTensor& tensor) {
    append_entry(entries, {name, tensor.type, tensor.shape}, tensor.bytes.size());
  });

  ByteSink sink(path);
  if (const Status status = write_safetensors_header(sink, entries, native_metadata(graph)); !status)
    return failure_in(path, status);
  for_each_tensor([&](int id, Role role) { sink.write(f32_bytes(values(id, role))); });
  for_each_int8([&](const std::string& /*name*/, const SavedTensor& tensor) { sink.write(tensor.bytes); });
  return sink.finish();
}

inline Status write_native_weights(const StoredWeights& weights, const std::string& path) {
  if (const Status status = prepare_int8(weights).status; !status) return failure_in(path, status);
  const auto floats = [&](int id, Role role) {
    const std::span<const float> values = weights.tensor<float>(id, role);
    return std::vector(values.begin(), values.end());
  };
  return write_native_weights(weights.graph(), path, floats, saved_int8(weights));
}

}  // namespace constshape::detail
