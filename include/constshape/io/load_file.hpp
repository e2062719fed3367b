#pragma once

#include <constshape/io/native_weights.hpp>
#include <constshape/io/safetensors.hpp>
#include <constshape/weights/failure.hpp>
#include <constshape/weights/load.hpp>
#include <constshape/weights/tensor_source.hpp>

#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace constshape {
namespace detail {

/// The tensors of a file from `open_safetensors`.
class TensorsInFile final : public TensorSource {
 public:
  explicit TensorsInFile(SafetensorsFile& file) : TensorSource(file.tensors), file_(file) {}

  std::size_t byte_count(const Entry& entry) const override { return declared(entry).byte_count(); }

  Status read(const Entry& entry, std::span<std::byte> bytes) override {
    const Status status = file_.source.read_at(file_.position_of(declared(entry)), "it", bytes);
    return status ? Status() : failure({"is unreadable: ", status.message()});
  }

 private:
  const SafetensorsEntry& declared(const Entry& entry) const {
    const SafetensorsEntry* found = file_.entries.data();
    while (found->name != entry.first) ++found;
    return *found;
  }

  SafetensorsFile& file_;
};

/// `weights` are floats, or `StoredWeights`. `from` is a `FromNative` or a `FromSource`.
LoadStatus load_opened(const GraphView& graph, auto&& weights, SafetensorsFile& file, const auto& from) {
  if (Status status = check_metadata(file.metadata, from.source, graph); !status) return {std::move(status)};
  TensorsInFile tensors(file);
  return from.load(graph, weights, tensors);
}

LoadStatus load_file(const GraphView& graph, auto&& weights, const std::string& path, const auto& from) {
  SafetensorsFile file;
  if (Status status = read_into(file, path, open_safetensors); !status) return {std::move(status)};
  LoadStatus status = load_opened(graph, weights, file, from);
  if (status) return status;
  return {failure_in(path, status)};
}

LoadStatus load_file(const GraphView& graph, auto&& weights, std::span<const std::byte> memory, const auto& from) {
  SafetensorsFile file;
  if (Status status = read_into(file, memory, open_safetensors); !status) return {std::move(status)};
  return load_opened(graph, weights, file, from);
}

}  // namespace detail

/// Loads a safetensors file from `save_weights` or `constshape import`. A failure leaves `weights` as they were.
template <class Net>
[[nodiscard]] LoadStatus load_weights(Weights<Net>& weights, const std::string& path) {
  return detail::load_file(detail::graph_of<typename Net::Declaration>, detail::destination(weights), path,
                           detail::FromNative{});
}

/// The same for a file that `source` saved.
template <class Net>
[[nodiscard]] LoadStatus load_weights(Weights<Net>& weights, const std::string& path, Source source,
                                      const SourceOptions& options = {}) {
  return detail::load_file(detail::graph_of<typename Net::Declaration>, detail::destination(weights), path,
                           detail::FromSource{source, options});
}

// The same for a file that is already in memory.
template <class Net>
[[nodiscard]] LoadStatus load_weights(Weights<Net>& weights, std::span<const std::byte> file) {
  return detail::load_file(detail::graph_of<typename Net::Declaration>, detail::destination(weights), file,
                           detail::FromNative{});
}

template <class Net>
[[nodiscard]] LoadStatus load_weights(Weights<Net>& weights, std::span<const std::byte> file, Source source,
                                      const SourceOptions& options = {}) {
  return detail::load_file(detail::graph_of<typename Net::Declaration>, detail::destination(weights), file,
                           detail::FromSource{source, options});
}

/// Saves weights in the library's own format, which every later release reads. Int8 weights must pass their `check`. A
/// failure leaves an earlier file of that name as it was.
template <class Net>
Status save_weights(const Weights<Net>& weights, const std::string& path) {
  return write_native_weights(detail::WeightsAccess::stored(weights), path);
}

}  // namespace constshape
