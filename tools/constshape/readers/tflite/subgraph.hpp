#pragma once

// A graph of a file, checked once so that nothing later need doubt an index. It points into the file's bytes.

#include <tflite_schema_generated.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/source.hpp"

namespace constshape::tool::tflite {

using namespace ir;
using schema::Code;
using schema::Fused;
using FileType = schema::Type;

/// Stands for an optional input that is left out, or for no operator.
inline constexpr std::size_t none = SIZE_MAX;

/// TFLite counts a tensor's elements in an int.
inline constexpr std::int64_t max_elements = INT32_MAX;

struct FileTensor {
  const schema::Tensor* table = nullptr;
  std::string_view name{};
  std::string_view signature_name{};  ///< What the user called it, if it is an input or an output.
  Extents extents{};                  ///< As recorded, with 1 for what is dynamic.
  Extents declared{};                 ///< The same, with -1.
  bool is_constant = false;
  bool varies = false;  ///< With the values of the inputs.
  std::string_view bytes{};
  std::size_t readers = 0;

  FileType type() const { return table->type(); }
  /// Whether it holds integers that stand for real numbers.
  bool is_complex() const { return type() == FileType::COMPLEX64 || type() == FileType::COMPLEX128; }
  bool is_quantised() const;
};

struct Operator {
  const schema::Operator* table = nullptr;
  Code code{};
  std::string_view custom_name{};
  Fused fused = Fused::NONE;
  std::vector<std::size_t> inputs{};
  std::vector<std::size_t> outputs{};
  bool is_quantised = false;  ///< It reads the values of quantised activations, or gives such.
};

struct Subgraph {
  std::vector<FileTensor> tensors;
  std::vector<Operator> operators;  ///< Each follows those that it reads.
  std::vector<std::size_t> inputs;
  std::vector<std::size_t> outputs;
  bool initialises = false;  ///< It is that of a CALL_ONCE.
  std::size_t file_size = 0;
  std::size_t signatures = 0;
  bool is_main = false;
};

/// Refuses a file that is damaged.
const schema::Model& verified_model(std::string_view file);
/// The graph of a CALL_ONCE only `initialises` variables, and has no outputs.
Subgraph load_subgraph(const schema::Model& model, std::uint32_t index, std::string_view file,
                       bool initialises = false);

/// As TFLite's own messages have it: "CONV_2D", "FlexErf".
std::string type_name(const Operator& op);
std::string type_name(FileType type);

/// Of the elements as the file holds them, whatever they stand for.
Type element_type(const FileTensor& tensor);

constexpr bool is_reshape(Code code) {
  return code == Code::RESHAPE || code == Code::SQUEEZE || code == Code::EXPAND_DIMS;
}

}  // namespace constshape::tool::tflite
