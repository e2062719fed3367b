#include "readers/tflite/subgraph.hpp"

#include <algorithm>

#include "core/refusal.hpp"

namespace constshape::tool::tflite {
namespace {

constexpr std::uint32_t format_version = 3;
constexpr std::size_t max_file_rank = 16;
constexpr std::size_t max_name_length = 4096;

Refusal damaged(const std::string& how) { return Refusal("it is a damaged TFLite file: " + how + "."); }

template <class List>
std::uint32_t length(const List* list) {
  return list ? list->size() : 0;
}

std::string_view name_in(const flatbuffers::String* text) {
  return text ? text->string_view().substr(0, max_name_length) : std::string_view();
}

Extents read_extents(const flatbuffers::Vector<std::int32_t>* list, std::int64_t least, std::string_view tensor) {
  if (length(list) > max_file_rank)
    throw damaged("the tensor " + quote(tensor) + " has " + std::to_string(list->size()) + " axes");
  Extents extents = list ? Extents(list->begin(), list->end()) : Extents();
  for (const std::int64_t extent : extents)
    if (extent < least) throw damaged("the tensor " + quote(tensor) + " has the shape " + text_of(extents));
  return extents;
}

std::string_view bytes_in(const schema::Buffer& buffer, std::string_view file, std::string_view tensor) {
  if (buffer.offset() <= 1)
    return {buffer.data() ? reinterpret_cast<const char*>(buffer.data()->data()) : "", length(buffer.data())};
  if (buffer.offset() > file.size() || buffer.size() > file.size() - buffer.offset())
    throw damaged("the values of " + quote(tensor) + " lie past its end");
  return file.substr(buffer.offset(), buffer.size());
}

FileTensor read_tensor(const schema::Tensor& table, const schema::Model& model, std::string_view file) {
  FileTensor tensor{.table = &table, .name = name_in(table.name())};
  tensor.extents = read_extents(table.shape(), -1, tensor.name);
  tensor.declared = length(table.shape_signature()) == tensor.extents.size() && !tensor.extents.empty()
                        ? read_extents(table.shape_signature(), -1, tensor.name)
                        : tensor.extents;
  std::ranges::replace(tensor.extents, -1, 1);
  if (table.external_buffer() != 0)
    throw Refusal("the values of " + quote(tensor.name) + " are in another file. Convert it with its weights inside.");
  if (table.buffer() != 0 && table.buffer() >= length(model.buffers()))
    throw damaged("the tensor " + quote(tensor.name) + " names a buffer that is not there");
  if (table.buffer() != 0) tensor.bytes = bytes_in(*model.buffers()->Get(table.buffer()), file, tensor.name);
  tensor.is_constant =
      !tensor.bytes.empty() || std::ranges::count(tensor.extents, 0) > 0 || table.sparsity() != nullptr;
  return tensor;
}

template <class... Options>
Fused fused_in(const schema::Operator& table) {
  Fused fused = Fused::NONE;
  ((fused = table.options_as<Options>() ? table.options_as<Options>()->fused() : fused), ...);
  return fused;
}

Operator read_operator(const schema::Operator& table, const schema::Model& model) {
  using namespace schema;  // NOLINT(google-build-using-namespace): for the list of options
  if (table.code_index() >= length(model.operator_codes())) throw damaged("an operator has no type");
  const OperatorCode& code = *model.operator_codes()->Get(table.code_index());
  return {&table, std::max(code.code(), static_cast<Code>(code.small_code())), name_in(code.custom_name()),
          fused_in<Conv2DOptions, DepthwiseConv2DOptions, Conv3DOptions, TransposeConvOptions, Pool2DOptions,
                   FullyConnectedOptions, AddOptions, SubOptions, MulOptions, DivOptions, L2NormOptions,
                   ConcatenationOptions>(table)};
}

/// Reads lists of tensors. A flatbuffer can name one list many times, so their total is held to the file's size.
class IndexReader {
 public:
  explicit IndexReader(const Subgraph& graph) : tensors_(graph.tensors.size()), left_(graph.file_size) {}

  std::vector<std::size_t> operator()(const flatbuffers::Vector<std::int32_t>* list, bool optional = false) {
    if (length(list) > left_) throw damaged("its operators have more inputs and outputs than it has bytes");
    left_ -= length(list);
    std::vector<std::size_t> indices;
    for (std::uint32_t i = 0; i < length(list); ++i) {
      indices.push_back(static_cast<std::size_t>(list->Get(i)));
      if (indices.back() >= tensors_ && (!optional || indices.back() != none))
        throw damaged("it refers to tensor " + std::to_string(list->Get(i)) + " of " + std::to_string(tensors_));
    }
    return indices;
  }

 private:
  std::size_t tensors_;
  std::size_t left_;
};

bool has_quantised_activation(const Subgraph& graph, const std::vector<std::size_t>& tensors) {
  return std::ranges::any_of(tensors, [&](std::size_t index) {
    return index != none && graph.tensors[index].varies && graph.tensors[index].is_quantised();
  });
}

/// TFLite runs the operators in the order of the file, so a cycle shows as a tensor that is read too early.
void connect(Subgraph& graph) {
  std::vector<bool> written(graph.tensors.size());
  const auto write = [&](std::size_t index, bool varies) {
    FileTensor& tensor = graph.tensors[index];
    if (written[index] || !tensor.bytes.empty()) throw damaged("the tensor " + quote(tensor.name) + " has two sources");
    written[index] = true;
    tensor.is_constant = false;
    tensor.varies = varies;
  };
  const auto read = [&](std::size_t index, bool values) {
    FileTensor& tensor = graph.tensors[index];
    ++tensor.readers;
    if (!written[index] && !tensor.is_constant && !tensor.table->is_variable())
      throw damaged("the tensor " + quote(tensor.name) + " is read before it is written, as in a cycle");
    written[index] = true;
    return values && (tensor.varies || tensor.table->is_variable());
  };
  // An empty tensor is a constant only if no operator writes it.
  for (const Operator& op : graph.operators)
    for (const std::size_t index : op.outputs) graph.tensors[index].is_constant = false;

  for (const std::size_t index : graph.inputs) write(index, true);
  for (Operator& op : graph.operators) {
    bool varies = op.code == Code::READ_VARIABLE;
    for (const std::size_t index : op.inputs)
      if (index != none && read(index, op.code != Code::SHAPE)) varies = true;
    for (const std::size_t index : op.outputs) write(index, varies);
    op.is_quantised =
        varies && (has_quantised_activation(graph, op.inputs) || has_quantised_activation(graph, op.outputs));
  }
  for (const std::size_t index : graph.outputs) read(index, true);
}

void read_signature(const schema::Signature& signature, Subgraph& graph) {
  for (const auto* ports : {signature.outputs(), signature.inputs()})
    for (std::uint32_t i = 0; i < length(ports); ++i)
      if (const schema::Port& port = *ports->Get(i); port.tensor() < graph.tensors.size())
        graph.tensors[port.tensor()].signature_name = name_in(port.name());
}

}  // namespace

bool FileTensor::is_quantised() const {
  const schema::Quantisation* scheme = table->quantisation();
  return type() != FileType::FLOAT32 && type() != FileType::FLOAT16 && scheme != nullptr &&
         (length(scheme->scale()) > 0 || scheme->other_scheme() != 0);
}

const schema::Model& verified_model(std::string_view file) {
  flatbuffers::Verifier verifier(reinterpret_cast<const std::uint8_t*>(file.data()),
                                 std::min<std::size_t>(file.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1));
  if (!schema::VerifyModelBuffer(verifier)) throw damaged("it is cut short, or its tables are corrupt");
  const schema::Model& model = *schema::GetModel(file.data());
  if (model.version() != format_version)
    throw Refusal("it has version " + std::to_string(model.version()) + " of the TFLite format, and only 3 is read.");
  return model;
}

Subgraph load_subgraph(const schema::Model& model, std::uint32_t index, std::string_view file, bool initialises) {
  if (index >= length(model.subgraphs())) throw damaged("it has no graph " + std::to_string(index));
  const schema::Subgraph& main = *model.subgraphs()->Get(index);

  Subgraph graph;
  graph.initialises = initialises;
  graph.file_size = file.size();
  graph.is_main = index == 0;
  for (std::uint32_t i = 0; i < length(main.tensors()); ++i)
    graph.tensors.push_back(read_tensor(*main.tensors()->Get(i), model, file));
  IndexReader read_indices(graph);
  graph.inputs = read_indices(main.inputs());
  graph.outputs = read_indices(main.outputs());
  if ((index == 0 && graph.inputs.empty()) || (graph.outputs.empty() && !initialises))
    throw damaged("its graph has no input or no output");
  for (std::uint32_t i = 0; i < length(main.operators()); ++i) {
    Operator& op = graph.operators.emplace_back(read_operator(*main.operators()->Get(i), model));
    op.inputs = read_indices(op.table->inputs(), true);
    op.outputs = read_indices(op.table->outputs());
  }
  connect(graph);

  graph.signatures = length(model.signatures());
  for (std::uint32_t i = 0; i < graph.signatures; ++i)
    if (model.signatures()->Get(i)->subgraph() == index) read_signature(*model.signatures()->Get(i), graph);
  return graph;
}

std::string type_name(const Operator& op) {
  if (op.code == Code::CUSTOM && !op.custom_name.empty()) return std::string(op.custom_name);
  if (const auto* composite = op.table->more_options_as_CompositeOptions(); composite && composite->name())
    return std::string(name_in(composite->name()));
  const std::string name = schema::EnumNameCode(op.code);
  return name.empty() ? "builtin operator " + std::to_string(static_cast<int>(op.code)) : name;
}

std::string type_name(FileType type) {
  const std::string name = schema::EnumNameType(type);
  return name.empty() ? "type " + std::to_string(static_cast<int>(type)) : name;
}

Type element_type(const FileTensor& tensor) {
  using enum Type;
  constexpr Type types[] = {float32,   float16, int32,    uint8,      int64,  string,       boolean,   int16,
                            complex64, int8,    float64,  complex128, uint64, unknown,      unknown,   uint32,
                            uint16,    int4,    bfloat16, int2,       uint4,  float8e4m3fn, float8e5m2};
  const auto index = static_cast<std::uint8_t>(tensor.type());
  return index < std::size(types) ? types[index] : unknown;
}

}  // namespace constshape::tool::tflite
