// Walks a prototxt's layers, and keeps track of what each blob's name stands for.

#include "caffe/reader.hpp"

#include <algorithm>
#include <cctype>
#include <iterator>
#include <map>
#include <optional>
#include <ranges>
#include <utility>

#include "caffe/caffemodel.hpp"
#include "caffe/inputs.hpp"
#include "caffe/layer.hpp"
#include "caffe/prototxt.hpp"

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

class Walk {
 public:
  Walk(Builder& builder, const std::optional<Caffemodel>& weights) : builder_(builder), weights_(weights) {}

  void add_input(const Input& input) {
    if (blobs_.contains(input.name))
      throw Refusal(at_line(input.line) + "the input " + quote(input.name) + " is declared twice");
    const Value x = builder_.input(input.name, input.extents);
    blobs_[input.name] = {.value = x, .memory = x.step, .read = true};
    builder_.expect_image(x);
  }

  /// After a layer that is not supported, its tops have no value, and the layers that read them are passed over.
  void add_layer(const DeclaredLayer& declared) {
    const schema::Layer& fields = declared.fields;
    const LayerType* const type = find_type(fields.type());
    if (fields.type() == "Silence") {
      silence(fields);
      return;
    }
    const std::optional<Values> bottoms = read_bottoms(declared);
    Values tops;
    if (bottoms && !obstacle(declared)) {
      try {
        const Layer layer{builder_, fields, fields.name(), *bottoms, [&] { return saved_blobs(fields); }};
        tops = type->read(layer);
        if (std::ssize(tops) != fields.top_size())
          throw Refusal("it cannot give " + std::to_string(fields.top_size()) + " tops");
      } catch (const Refusal& refusal) {
        builder_.unsupported(fields.name(), fields.type(), refusal.what());
        tops.clear();
      }
    }
    for (int i = 0; i < fields.top_size(); ++i)
      bind(declared, i, tops.empty() ? std::nullopt : std::optional(tops[static_cast<std::size_t>(i)]));
    if (asked_for_blobs_) ++earlier_of_name_[fields.name()];
    asked_for_blobs_ = false;
  }

  /// As in Caffe: the blobs that no layer reads, by name.
  void add_outputs() {
    for (const auto& [name, blob] : blobs_)
      if (!blob.read && blob.value) builder_.output(name, *blob.value);
  }

 private:
  struct Blob {
    std::optional<Value> value;
    int memory = -1;  ///< Equal for blobs that share their values in Caffe.
    bool read = false;
    int writes_seen = 0;
  };

  static std::string title(const DeclaredLayer& layer) {
    return at_line(layer.line) + "the layer " + quote(layer.fields.name());
  }

  void silence(const schema::Layer& fields) {
    for (const std::string& name : fields.bottom())
      if (blobs_.contains(name)) blobs_[name].read = true;
  }

  std::optional<Values> read_bottoms(const DeclaredLayer& layer) {
    Values values;
    for (const std::string& name : layer.fields.bottom()) {
      const auto blob = blobs_.find(name);
      if (blob == blobs_.end())
        throw Refusal(title(layer) + " reads " + quote(name) + ", which no input or earlier layer of the TEST phase " +
                      "gives. Check the spelling and the order of the layers, and that they form no cycle");
      blob->second.read = true;
      if (blob->second.value) values.push_back(*blob->second.value);
      if (blob->second.writes_seen != writes_[blob->second.memory])
        builder_.warn(title(layer) + " reads " + quote(name) + ", whose memory Caffe shares with a blob that was " +
                      "changed in place. It is given the values from before that change");
    }
    return std::ssize(values) == layer.fields.bottom_size() ? std::optional(values) : std::nullopt;
  }

  void bind(const DeclaredLayer& layer, int index, std::optional<Value> value) {
    const schema::Layer& fields = layer.fields;
    const std::string& name = fields.top(index);
    const bool in_place = std::ranges::count(fields.bottom(), name) > 0;
    if (blobs_.contains(name) && !in_place)
      throw Refusal(title(layer) + " writes " + quote(name) + ", and so does an earlier one. Rename one of the tops");
    if (!value) {
      blobs_[name] = {};
      return;
    }
    const LayerType& type = *find_type(fields.type());
    if (in_place && !type.works_in_place)
      builder_.warn(title(layer) + " has its bottom as its top, but cannot work in place" +
                    (fields.type() == "Pooling" ? ": when Caffe runs it, the blob changes size again" : "") +
                    ". It is treated as a separate layer; give its top a name of its own");
    Blob blob{.value = value, .memory = value->step};
    if (type.shares_memory || (in_place && type.works_in_place)) blob.memory = blobs_[fields.bottom(0)].memory;
    if (in_place && value != blobs_[name].value) ++writes_[blob.memory];
    blob.writes_seen = writes_[blob.memory];
    blobs_[name] = blob;
  }

  /// Those saved under the layer's name, or else those of the layers with which it shares its params.
  std::vector<Stored> saved_blobs(const schema::Layer& fields) {
    if (!weights_) return {};
    asked_for_blobs_ = true;
    const auto [first, last] = weights_->equal_range(fields.name());
    const int earlier = earlier_of_name_[fields.name()];
    std::vector<Stored> blobs =
        earlier < std::distance(first, last) ? std::next(first, earlier)->second : std::vector<Stored>();
    for (std::size_t i = 0; const schema::Param& param : fields.param()) {
      if (i == blobs.size() && shared_.contains(param.name())) blobs.emplace_back();
      if (i < blobs.size() && !param.name().empty())
        blobs[i] = shared_.try_emplace(param.name(), blobs[i]).first->second;
      ++i;
    }
    if (blobs.empty())
      throw Refusal("the caffemodel has no weights under this name. Check that the two files belong together");
    return blobs;
  }

  Builder& builder_;
  const std::optional<Caffemodel>& weights_;
  std::map<std::string, Blob> blobs_;
  std::map<int, int> writes_;
  std::map<std::string, Stored> shared_;
  std::map<std::string, int> earlier_of_name_;
  bool asked_for_blobs_ = false;
};

class CaffeModel : public Model {
 public:
  CaffeModel(const File& prototxt, const std::filesystem::path& caffemodel)
      : file_name_(prototxt.path.filename().string()),
        file_(parse_prototxt(prototxt.bytes)),
        inputs_(extract_inputs(file_, warnings_)) {
    if (caffemodel.empty()) return;
    try {
      weights_ = parse_caffemodel(read_file(caffemodel).bytes);
    } catch (const Refusal& refusal) {
      throw Refusal("its weights, " + shown(caffemodel) + ": " + refusal.what());
    }
  }

  Channels channels() const override { return Channels::first; }

  void build(Builder& builder) const override {
    for (const std::string& warning : warnings_) builder.warn(warning);
    for (const DeclaredLayer& layer : file_.layers) {
      builder.locate({file_name_.c_str(), layer.line});
      if (const auto why = obstacle(layer)) builder.unsupported(layer.fields.name(), layer.fields.type(), *why);
    }
    if (inputs_.empty()) throw Refusal("the network has no input. Add an Input layer");
    builder.locate({});
    Walk walk(builder, weights_);
    for (const Input& input : inputs_) walk.add_input(input);
    for (const DeclaredLayer& layer : file_.layers) {
      builder.locate({file_name_.c_str(), layer.line});
      walk.add_layer(layer);
    }
    walk.add_outputs();
  }

 private:
  std::string file_name_;
  std::vector<std::string> warnings_;
  Prototxt file_;
  std::vector<Input> inputs_;
  std::optional<Caffemodel> weights_;
};

}  // namespace
}  // namespace caffe

std::unique_ptr<Model> read_caffe(const File& prototxt, const std::filesystem::path& caffemodel) {
  return std::make_unique<caffe::CaffeModel>(prototxt, caffemodel);
}

}  // namespace constshape::tool
