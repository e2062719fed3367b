#pragma once

#include <constshape/io/native_weights.hpp>
#include <constshape/io/safetensors.hpp>
#include <constshape/weights/load.hpp>

#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace constshape {
namespace detail {

/// `weights` are floats, or `StoredWeights`.
LoadStatus load_file(const GraphView& graph, auto&& weights, const SafetensorsFile& file, Source source,
                     const SourceOptions& options) {
  if (Status status = check_metadata(file.metadata, source, graph); !status) return {std::move(status)};
  return load_tensors(graph, weights, file.tensors, source, options);
}

LoadStatus load_file(const GraphView& graph, auto&& weights, const std::string& path, Source source,
                     const SourceOptions& options) {
  SafetensorsFile file;
  if (Status status = read_into(file, path, parse_safetensors); !status) return {std::move(status)};
  LoadStatus status = load_file(graph, weights, file, source, options);
  if (status) return status;
  return {failure_in(path, status)};
}

}  // namespace detail

/// Loads a safetensors file. With no source, it is one from `save_weights` or `constshape import`.
/// A failure leaves `weights` as they were.
template <class Net>
[[nodiscard]] LoadStatus load_weights(Weights<Net>& weights, const std::string& path,
                                      Source source = Source::constshape, const SourceOptions& options = {}) {
  return detail::load_file(detail::graph_of<typename Net::Declaration>, detail::destination(weights), path, source,
                           options);
}

/// The same for a file that is already in memory.
template <class Net>
[[nodiscard]] LoadStatus load_weights(Weights<Net>& weights, std::span<const std::byte> file,
                                      Source source = Source::constshape, const SourceOptions& options = {}) {
  detail::SafetensorsFile parsed;
  if (Status status = read_into(parsed, file, detail::parse_safetensors); !status) return {std::move(status)};
  return detail::load_file(detail::graph_of<typename Net::Declaration>, detail::destination(weights), parsed, source,
                           options);
}

/// Saves weights in the library's own format, which every later release reads. Int8 weights must pass their `check`. A
/// failure leaves an earlier file of that name as it was.
template <class Net>
Status save_weights(const Weights<Net>& weights, const std::string& path) {
  return write_native_weights(detail::WeightsAccess::stored(weights), path);
}

}  // namespace constshape
