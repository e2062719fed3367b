#pragma once

// A model as plain data, with its functions inlined and its names resolved.

#include <variant>

#include "ir/source.hpp"

namespace constshape::tool::onnx {

using namespace ir;

struct Subgraph;

/// A list of texts. Functions hand attributes on, so it is shared and not copied.
using Words = std::shared_ptr<const std::vector<std::string>>;

struct Attribute {
  std::string name;
  std::variant<std::monostate, std::int64_t, Extents, float, std::vector<float>, std::string, Words, Array,
               std::shared_ptr<Subgraph>>
      value{};
};

struct FileNode {
  std::string name{};
  std::string op{};  ///< With its domain, unless that is ONNX's own.
  std::int64_t opset = 0;
  std::vector<Id> inputs{};
  std::vector<Id> outputs{};
  std::vector<Attribute> attributes{};
  std::string modules{};  ///< The list of PyTorch modules that it lies in, as the dynamo exporter notes it.
};

/// The main graph, a branch, or the body of a loop.
struct Subgraph {
  std::vector<FileNode> nodes;
  std::vector<Id> inputs;
  std::vector<Id> outputs;
};

enum class Exporter : std::uint8_t { other, pytorch, tensorflow };

struct Document {
  Source source;  ///< All but its operations.
  Exporter exporter = Exporter::other;
  Subgraph graph;
};

/// Refuses a damaged file. The nodes are in the file's order.
Document parse(File file);
/// For each node, with the name that its layer had in the framework as far as the exporter has left it.
std::vector<Origin> origins_of(const Document& document, const std::vector<FileNode>& nodes);

/// ONNX's number for a type.
inline Type type_numbered(std::int64_t number) {
  return number > 0 && number <= static_cast<int>(Type::float6e3m2) ? static_cast<Type>(number) : Type::unknown;
}

}  // namespace constshape::tool::onnx
