// Walks a prototxt's layers, and keeps track of what each blob's name stands for.

#include "readers/caffe/reader.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <optional>
#include <ranges>
#include <utility>

#include "readers/caffe/caffemodel.hpp"
#include "readers/caffe/inputs.hpp"
#include "readers/caffe/layer.hpp"
#include "readers/caffe/prototxt.hpp"

namespace constshape::tool {
namespace caffe {
namespace {

const LayerTypes& layer_types() {
  static const LayerTypes types = [] {
    LayerTypes all;
    for (const auto family : {window_layers, normalisation_layers, elementwise_layers, movement_layers})
      all.merge(family());
    return all;
  }();
  return types;
}

const LayerType* find_type(const std::string& name) {
  const auto found = layer_types().find(name);
  return found == layer_types().end() ? nullptr : &found->second;
}

/// Empty unless a known type differs from this one only in case, spaces and underscores.
std::string spelling_advice(const std::string& unknown) {
  const auto letters = [](const std::string& name) {
    std::string kept;
    for (const char c : name)
      if (c != ' ' && c != '_') kept += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    return kept;
  };
  const auto names = std::views::keys(layer_types());
  const auto meant = std::ranges::find(names, letters(unknown), letters);
  return meant == names.end() ? "" : "Caffe spells this type " + quote(*meant);
}

/// What is known without a shape: empty if the layer can be read.
std::optional<std::string> obstacle(const DeclaredLayer& layer) {
  const schema::Layer& fields = layer.fields;
  const LayerType* const type = find_type(fields.type());
  if (fields.type() == "Silence") return std::nullopt;
  if (std::ranges::count(layer.unknown_fields, "layer") > 0)
    return "it is in Caffe's format of 2013; convert the file with upgrade_net_proto_text";
  if (!type) return fields.type().empty() ? "it has no type" : spelling_advice(fields.type());
  if (!layer.unknown_fields.empty())
    return "the field " + quote(layer.unknown_fields[0]) + " is unknown, and might change the result";
  if (fields.phase() == schema::TRAIN && (fields.type() == "Dropout" || fields.type() == "BatchNorm"))
    return "with `phase: TRAIN` it runs as in training; remove that line";
  if (fields.bottom_size() < type->fewest_bottoms || fields.bottom_size() > type->most_bottoms)
    return "it cannot take " + std::to_string(fields.bottom_size()) + " bottoms";
  if (fields.top_size() == 0) return "it has no top";
  return std::nullopt;
}

class Reader {
 public:
  Reader(const File& prototxt, const std::filesystem::path& caffemodel)
      : storage_(std::make_shared<Storage>(Storage{prototxt.path.filename().string(), parse_prototxt(prototxt.bytes)})),
        inputs_(extract_inputs(storage_->file, source_.warnings)) {
    source_.dialect.exported = false;
    source_.storage = storage_;
    if (caffemodel.empty()) return;
    try {
      const File file = read_file(caffemodel);
      source_.file_bytes = file.bytes.size();
      weights_ = parse_caffemodel(file.bytes);
    } catch (const Refusal& refusal) {
      throw Refusal("its weights, " + shown_path(caffemodel) + ": " + refusal.what());
    }
  }

  Source read() {
    const std::vector<DeclaredLayer>& layers = storage_->file.layers;
    if (inputs_.empty() &&
        std::ranges::none_of(layers, [](const DeclaredLayer& layer) { return obstacle(layer).has_value(); }))
      throw Refusal("the network has no input. Add an Input layer");
    for (const NetInput& input : inputs_) add_input(input);
    for (const DeclaredLayer& layer : layers) add_layer(layer);
    // As in Caffe: the blobs that no layer reads, by name.
    for (const auto& [name, blob] : blobs_)
      if (!blob.read) source_.body.outputs.push_back(blob.id);
    return std::move(source_);
  }

 private:
  struct Storage {
    std::string file_name;
    Prototxt file;
  };

  struct Blob {
    Id id = absent;
    Id memory = id;  ///< Equal for blobs that share their values in Caffe.
    bool read = false;
    int writes_seen = 0;
  };

  static std::string title(const DeclaredLayer& layer) {
    return at_line(layer.line) + "the layer " + quote(layer.fields.name());
  }

  Id add_slot(const std::string& name, const std::optional<Extents>& extents = {}) {
    source_.slots.push_back({.name = name, .type = Type::float32, .extents = extents, .is_image = true});
    return source_.slots.size() - 1;
  }

  void add_input(const NetInput& input) {
    if (blobs_.contains(input.name))
      throw Refusal(at_line(input.line) + "the input " + quote(input.name) + " is declared twice");
    source_.inputs.push_back(add_slot(input.name, input.extents));
    blobs_[input.name] = {.id = source_.inputs.back(), .read = true};
  }

  void add_layer(const DeclaredLayer& declared) {
    const schema::Layer& fields = declared.fields;
    if (fields.type() == "Silence") {
      for (const std::string& name : fields.bottom())
        if (blobs_.contains(name)) blobs_[name].read = true;
      return;
    }
    const LayerType* const type = find_type(fields.type());
    Operation operation{{fields.name(),
                         fields.type(),
                         fields.name(),
                         fields.name(),
                         false,
                         {storage_->file_name.c_str(), declared.line}}};
    for (const std::string& name : fields.bottom()) operation.inputs.push_back(read_bottom(declared, name));
    for (const std::string& name : fields.top()) operation.outputs.push_back(write_top(declared, name, type));
    operation.obstacle = obstacle(declared);
    if (fields.top_size() == 0) operation.outputs = {source_.body.outputs.emplace_back(add_slot({}))};  // To be listed.
    operation.expand = [&fields, type, blobs = saved_blobs(fields, type)](const Call& general) {
      Layer layer(general, fields, blobs);
      Results tops = type->expand(layer);
      if (std::ssize(tops) != fields.top_size())
        throw Refusal("it cannot give " + std::to_string(fields.top_size()) + " tops");
      return tops;
    };
    source_.body.operations.push_back(std::move(operation));
  }

  Id read_bottom(const DeclaredLayer& layer, const std::string& name) {
    const auto blob = blobs_.find(name);
    if (blob == blobs_.end())
      throw Refusal(title(layer) + " reads " + quote(name) + ", which no input or earlier layer of the TEST phase " +
                    "gives. Check the spelling and the order of the layers, and that they form no cycle");
    blob->second.read = true;
    if (blob->second.writes_seen != writes_[blob->second.memory])
      source_.warnings.push_back(title(layer) + " reads " + quote(name) +
                                 ", whose memory Caffe shares with a blob that " +
                                 "was changed in place. It is given the values from before that change");
    return blob->second.id;
  }

  Id write_top(const DeclaredLayer& layer, const std::string& name, const LayerType* type) {
    const schema::Layer& fields = layer.fields;
    const bool in_place = std::ranges::count(fields.bottom(), name) > 0;
    if (blobs_.contains(name) && !in_place)
      throw Refusal(title(layer) + " writes " + quote(name) + ", and so does an earlier one. Rename one of the tops");
    if (type && in_place && !type->works_in_place)
      source_.warnings.push_back(
          title(layer) + " has its bottom as its top, but cannot work in place" +
          (fields.type() == "Pooling" ? ": when Caffe runs it, the blob changes size again" : "") +
          ". It is treated as a separate layer; give its top a name of its own");
    Blob blob{add_slot(name)};
    if (type && fields.bottom_size() > 0 && (type->shares_memory || (in_place && type->works_in_place)))
      blob.memory = blobs_[fields.bottom(0)].memory;
    if (in_place && fields.type() != "Dropout") ++writes_[blob.memory];
    blob.writes_seen = writes_[blob.memory];
    blobs_[name] = blob;
    return blob.id;
  }

  /// Those saved under the layer's name, or else those of the layers with which it shares its params.
  std::optional<std::vector<Array>> saved_blobs(const schema::Layer& fields, const LayerType* type) {
    if (!weights_ || !type || !type->has_blobs) return std::nullopt;
    std::vector<Array> blobs;
    if (const auto saved = weights_->lower_bound(fields.name());
        saved != weights_->end() && saved->first == fields.name())
      blobs = weights_->extract(saved).mapped();
    for (std::size_t i = 0; const schema::Param& param : fields.param()) {
      if (i == blobs.size() && shared_.contains(param.name())) blobs.emplace_back();
      if (i < blobs.size() && !param.name().empty())
        blobs[i] = shared_.try_emplace(param.name(), blobs[i]).first->second;
      ++i;
    }
    return blobs;
  }

  Source source_;
  std::shared_ptr<Storage> storage_;
  std::vector<NetInput> inputs_;
  std::optional<Caffemodel> weights_;
  std::map<std::string, Blob> blobs_;
  std::map<Id, int> writes_;
  std::map<std::string, Array> shared_;
};

}  // namespace
}  // namespace caffe

ir::Source read_caffe(const File& prototxt, const std::filesystem::path& caffemodel) {
  return caffe::Reader(prototxt, caffemodel).read();
}

}  // namespace constshape::tool
