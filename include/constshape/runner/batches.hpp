#pragma once

#include <constshape/io/npy.hpp>
#include <constshape/io/write_npy.hpp>
#include <constshape/runner/command_line.hpp>
#include <constshape/weights/saved_values.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <string>
#include <vector>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

/// Calls `visit` with an empty vector of that element.
template <std::size_t Index = 0>
Status with_vector_of(Element element, const auto& visit) {
  if constexpr (Index + 1 < std::size(elements))
    if (element != Element{Index}) return with_vector_of<Index + 1>(element, visit);
  return visit(std::vector<ElementType<Element{Index}>>());
}

/// The values of one input or output. In its npy file, they are stacked along the first axis.
class Batches {
 public:
  Batches(const NpyPort& port, const Node& node) : port_(port), node_(node) {}

  std::size_t size() const { return bytes_.size() / batch_bytes(); }
  void resize(std::size_t count) { bytes_.resize(count * batch_bytes()); }
  std::span<std::byte> operator[](std::size_t i) { return std::span(bytes_).subspan(i * batch_bytes(), batch_bytes()); }

  Status read(const std::string& path) {
    SavedTensor array;
    if (Status status = read_npy(path, array); !status) return status;
    const auto decode = [&]<class T>(std::vector<T> values) {
      Status status = to_values(array, values);
      bytes_.resize(values.size() * sizeof(T));
      std::copy(values.begin(), values.end(), reinterpret_cast<T*>(bytes_.data()));
      return status ? check_limit() : status;
    };
    if (const Status status = array.type == port_.type ? with_vector_of(node_.element, decode) : Status(); !status)
      return failure({path, ": the array ", status.message()});
    if (size() > 0 && array.shape == array_of(size()).shape) return {};
    return failure({path, ": the array is ", describe(array), ", and the input \"", port_.name, "\" needs ",
                    describe(array_of(1))});
  }

  Status write(const std::string& path) const {
    SavedTensor array = array_of(size());
    const auto encode = [&]<class T>(const std::vector<T>& /*example*/) {
      const std::span values(reinterpret_cast<const T*>(bytes_.data()), bytes_.size() / sizeof(T));
      return from_values(std::vector<T>(values.begin(), values.end()), array);
    };
    Status status = check_limit();
    if (status) status = with_vector_of(node_.element, encode);
    return status ? write_npy(path, array) : failure({path, ": the array ", status.message()});
  }

 private:
  Status check_limit() const {
    if (port_.limit == 0 || node_.element != Element::int32) return {};
    const std::span values(reinterpret_cast<const std::int32_t*>(bytes_.data()), bytes_.size() / sizeof(std::int32_t));
    for (std::size_t i = 0; i < values.size(); ++i)
      if (values[i] < -port_.limit || values[i] > port_.limit)
        return failure({"has a value beyond +-", port_.limit, " at index ", i,
                        ", which is too large for this network, as it computes int64 in 32 bits"});
    return {};
  }

  std::size_t batch_bytes() const { return static_cast<std::size_t>(bytes_of(node_)); }

  /// The type and shape of a file that holds `count` batches.
  SavedTensor array_of(std::size_t count) const {
    SavedTensor array{port_.type, {node_.shape.extents().begin(), node_.shape.extents().end()}, {}};
    if (array.shape.empty() && count > 1) array.shape = {1};
    if (count > 1) array.shape[0] *= static_cast<std::int64_t>(count);
    return array;
  }

  static std::string describe(const SavedTensor& array) {
    std::string extents;
    for (const std::int64_t extent : array.shape) extents += compose({extents.empty() ? "" : ", ", extent});
    return compose({array.type, " (", extents, ")"});
  }

  const NpyPort& port_;
  const Node& node_;
  std::vector<std::byte> bytes_;
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
