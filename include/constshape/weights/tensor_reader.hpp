#pragma once

// Finds saved tensors by name and decodes them, whatever saved them.

#include <constshape/config/compiler.hpp>
#include <constshape/diagnostics/printable.hpp>
#include <constshape/graph/lookup.hpp>
#include <constshape/weights/failure.hpp>
#include <constshape/weights/saved_values.hpp>
#include <constshape/weights/soundness.hpp>
#include <constshape/weights/source.hpp>
#include <constshape/weights/tensor_source.hpp>
#include <constshape/weights/unused.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace constshape::detail {

template <class T>
inline constexpr const char* saved_type = std::is_same_v<T, float> ? "F32" : (sizeof(T) == 1 ? "I8" : "I32");

/// Frameworks give any tensor but a kernel extra axes of 1, to broadcast it.
inline bool shapes_agree(const Node& node, Role role, const std::vector<std::int64_t>& saved,
                         const std::vector<std::int64_t>& expected) {
  return saved == expected || (!is_kernel(node, role) && without_ones(saved) == without_ones(expected));
}

class TensorReader {
 public:
  using Entry = TensorSource::Entry;
  using Extents = std::vector<std::int64_t>;

  TensorReader(TensorSource& source, const SourceOptions& options) : source_(source), options_(options) {}

  /// The name in the file of what the source calls `name`.
  std::string saved_name(const std::string& name) const { return renamed(name, options_); }

  /// Null if there is none. One that is found counts as used.
  const Entry* find(const std::string& name) {
    const auto entry = source_.tensors().find(saved_name(name));
    return entry == source_.tensors().end() ? nullptr : *used_.insert(&*entry).first;
  }

  /// The same for all whose names in the file start with `prefix` and are `wanted`.
  std::vector<const Entry*> find_below(const std::string& prefix, const auto& wanted) {
    std::vector<const Entry*> found;
    const auto& all = source_.tensors();
    for (auto entry = all.lower_bound(prefix); entry != all.end() && entry->first.starts_with(prefix); ++entry)
      if (wanted(entry->first)) found.push_back(*used_.insert(&*entry).first);
    return found;
  }

  const Metadata& metadata() const { return source_.metadata(); }

  /// PyTorch saves a layer that is used twice under both of its names, so a copy of this tensor is not left over.
  void note_shared(const Entry& entry) { shared_.insert(&entry); }

  std::vector<std::string> unused() {
    std::vector<std::string> names;
    for (const Entry& entry : source_.tensors()) {
      const auto is_copy = [&](const Entry* shared) { return are_equal(*shared, entry); };
      if (!used_.contains(&entry) && !is_bookkeeping(entry.first) &&
          std::none_of(shared_.begin(), shared_.end(), is_copy))
        names.push_back(entry.first);
    }
    return names;
  }

  CONSTSHAPE_DETAIL_COLD Status missing(const std::string& name, const Extents& shape) const {
    const std::string wanted = saved_name(name);
    const Entry* closest = nullptr;
    for (const Entry& entry : source_.tensors())
      if (!used_.contains(&entry) &&
          (closest == nullptr || likeness(wanted, entry.first) > likeness(wanted, closest->first)))
        closest = &entry;
    return failure(
        {"the file has no tensor ", title(wanted, shape),
         closest == nullptr ? "" : compose({"; the closest is ", title(closest->first, closest->second.shape)}),
         ". Check the layer's options and the source, or map the name with .rename"});
  }

  static Status misshapen(const Entry& entry, const Extents& shape, Source source) {
    return failure({"tensor ", printable_name(entry.first), " is ", shape_text(entry.second.shape),
                    " in the file, and the network needs ", shape_text(shape), " (in ",
                    source_names[static_cast<int>(source)], "'s order)"});
  }

  /// The tensor's shape must have an element for each of `values`. The message reads on from the tensor's name.
  template <class T>
  Status read(const Entry& entry, std::span<T> values) {
    if (std::endian::native == std::endian::little && entry.second.type == saved_type<T> &&
        source_.byte_count(entry) == values.size_bytes())
      return source_.read(entry, std::as_writable_bytes(values));
    SavedTensor whole{entry.second.type, entry.second.shape, std::vector<std::byte>(source_.byte_count(entry))};
    std::vector<T> decoded;
    if (Status status = source_.read(entry, whole.bytes); !status) return status;
    if (Status status = to_values(whole, decoded); !status) return status;
    std::copy(decoded.begin(), decoded.end(), values.begin());
    return {};
  }

  /// The same for floats that must be finite, with a whole message.
  Status read_finite(const Entry& entry, const Extents& expected, std::span<float> values, bool or_infinite = false) {
    if (const Status status = read(entry, values); !status)
      return failure({"tensor ", title(entry.first, entry.second.shape), " ", status.message(), "; the network needs ",
                      shape_text(expected), " floats"});
    if (const Status status = check_finite(values, or_infinite); !status)
      return failure({"tensor ", title(entry.first, entry.second.shape), " ", status.message()});
    return {};
  }

  static Status check_statistics(const Entry& entry, const GraphView& graph, const Node& node, Role role,
                                 std::span<const float> values) {
    const Status status = check_variance(graph, node, role, values);
    return status ? Status() : failure({"tensor ", printable_name(entry.first), " ", status.message()});
  }

 private:
  static std::string title(const std::string& name, const Extents& shape) {
    return compose({printable_name(name), " (", shape_text(shape), ")"});
  }

  bool are_equal(const Entry& a, const Entry& b) {
    if (a.second.type != b.second.type || a.second.shape != b.second.shape) return false;
    std::vector<std::byte> of_a(source_.byte_count(a));
    std::vector<std::byte> of_b(source_.byte_count(b));
    return source_.read(a, of_a) && source_.read(b, of_b) && of_a == of_b;
  }

  TensorSource& source_;
  const SourceOptions& options_;
  std::set<const Entry*> used_;
  std::set<const Entry*> shared_;
};

}  // namespace constshape::detail
