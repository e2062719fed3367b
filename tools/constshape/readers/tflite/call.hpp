#pragma once

#include "readers/tflite/names.hpp"
#include "readers/tflite/subgraph.hpp"

namespace constshape::tool::tflite {

/// An operator, while it is spelled out.
class Call : public ir::Call {
 public:
  Call(const ir::Call& general, const Subgraph& in, const Operator& of, const OperatorNames& called)
      : ir::Call(general), file(in), op(of), names(called) {}

  /// With their defaults if the file has none.
  template <class Options>
  const Options& options() const {
    // A list of no fields, then a table that points back at it.
    alignas(4) static constexpr std::uint8_t empty[] = {4, 0, 4, 0, 4, 0, 0, 0};
    const Options* given = op.table->template options_as<Options>();
    return given ? *given : *reinterpret_cast<const Options*>(empty + 4);
  }

  const FileTensor& tensor(std::size_t input) const;
  const FileTensor& output() const { return file.tensors[op.outputs.at(0)]; }

  /// An input whose elements it works on. If the operator is int8, a constant is so too. Of a complex one it
  /// gives the real parts, which have the shape that the file means.
  Tensor data(std::size_t index = 0);
  Tensors all_data();
  /// The pads before and after each axis, from a list of pairs.
  std::pair<Extents, Extents> pairs(std::size_t index, std::size_t axes);

  /// For the layer that gives its result, if in int8 that has a scale and a zero point of its own.
  Label rescaling() const;

  const Subgraph& file;
  const Operator& op;
  const OperatorNames& names;
};

}  // namespace constshape::tool::tflite
