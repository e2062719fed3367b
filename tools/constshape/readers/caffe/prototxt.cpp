#include "readers/caffe/prototxt.hpp"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/text_format.h>

#include <algorithm>
#include <cstddef>
#include <map>
#include <utility>

#include "core/refusal.hpp"
#include "readers/caffe/plain_text.hpp"

namespace constshape::tool::caffe {
namespace {

using google::protobuf::TextFormat;
using Place = std::pair<int, int>;  // A line and a column, from 0.

/// These steer only training, or the choice of an implementation or a precision.
bool is_skippable(const std::string& field) {
  constexpr std::string_view fields =
      " lr_mult decay_mult share_mode blobs_lr weight_decay blob_share_mode loss_weight propagate_down force_backward"
      " debug_info filler weight_filler bias_filler engine force_nd_im2col moving_average_fraction stable_prod_grad"
      " dropout_ratio"
      // NVCaffe's.
      " default_forward_type default_backward_type default_forward_math default_backward_math forward_type "
      "backward_type"
      " forward_math backward_math default_conv_algos_override conv_algos_override default_cudnn_math_override"
      " cudnn_math_override cudnn_convolution_algo_seeker reduce_buckets global_grad_scale global_grad_scale_adaptive"
      " eltwise_mem_sharing random_seed debug ";
  return fields.find(" " + field + " ") != std::string_view::npos;
}

struct UnknownField {
  Place place;
  std::string message;
  std::string name;
};

/// Protobuf reports an unknown field as a warning: Message type "a.b.Net" has no field named "c".
struct Complaints : google::protobuf::io::ErrorCollector {
  std::string first_error;
  std::vector<UnknownField> unknown;

  void AddError(int line, int /*column*/, const std::string& text) override {
    if (first_error.empty()) first_error = at_line(line + 1) + shown_name(text);
  }

  void AddWarning(int line, int column, const std::string& text) override {
    constexpr std::string_view middle = "\" has no field named \"";
    const std::size_t at = text.find(middle);
    if (at == std::string::npos) {
      AddError(line, column, text);
      return;
    }
    const std::size_t message = text.rfind('.', at) + 1;
    const std::size_t name = at + middle.size();
    UnknownField field{{line, column}, text.substr(message, at - message), text.substr(name, text.rfind('"') - name)};
    if (field.message != "Filler" && !is_skippable(field.name)) unknown.push_back(std::move(field));
  }
};

/// "INNER_PRODUCT" was renamed "InnerProduct".
std::string new_type_name(const std::string& old) {
  static const std::map<std::string, std::string> irregular{{"ABSVAL", "AbsVal"},
                                                            {"ARGMAX", "ArgMax"},
                                                            {"BNLL", "BNLL"},
                                                            {"LRN", "LRN"},
                                                            {"MVN", "MVN"},
                                                            {"RELU", "ReLU"},
                                                            {"HDF5_DATA", "HDF5Data"},
                                                            {"HDF5_OUTPUT", "HDF5Output"},
                                                            {"TANH", "TanH"},
                                                            {"SOFTMAX_LOSS", "SoftmaxWithLoss"}};
  if (irregular.contains(old)) return irregular.at(old);
  if (std::ranges::any_of(old, [](char c) { return c >= 'a' && c <= 'z'; })) return old;
  std::string name;
  for (std::size_t i = 0; i < old.size(); ++i) {
    const bool lower = i > 0 && old[i - 1] != '_' && old[i] >= 'A' && old[i] <= 'Z';
    if (old[i] != '_') name += lower ? static_cast<char>(old[i] - 'A' + 'a') : old[i];
  }
  return name;
}

bool meets(const schema::State& state, const schema::Rule& rule) {
  const auto is_staged = [&](const std::string& stage) { return std::ranges::count(state.stage(), stage) > 0; };
  return (!rule.has_phase() || rule.phase() == schema::TEST) &&
         (!rule.has_min_level() || state.level() >= rule.min_level()) &&
         (!rule.has_max_level() || state.level() <= rule.max_level()) && std::ranges::all_of(rule.stage(), is_staged) &&
         std::ranges::none_of(rule.not_stage(), is_staged);
}

bool is_included(const schema::State& state, const DeclaredLayer& layer) {
  const schema::Layer& fields = layer.fields;
  if (fields.include_size() > 0 && fields.exclude_size() > 0)
    throw Refusal(at_line(layer.line) + "the layer has both include and exclude rules; Caffe takes only one kind");
  const auto is_met = [&](const schema::Rule& rule) { return meets(state, rule); };
  return fields.include_size() > 0 ? std::ranges::any_of(fields.include(), is_met)
                                   : std::ranges::none_of(fields.exclude(), is_met);
}

[[noreturn]] void refuse_field(const UnknownField& field) {
  const bool solver =
      field.name == "net" || field.name == "train_net" || field.name == "base_lr" || field.name == "test_iter";
  throw Refusal(at_line(field.place.first + 1) +
                (solver ? "this is a solver's prototxt; name the network's, which is often deploy.prototxt"
                        : "the field " + quote(field.name) + " is unknown here, and might change the result"));
}

}  // namespace

Prototxt parse_prototxt(std::string_view bytes) {
  Prototxt file;
  Complaints complaints;
  TextFormat::ParseInfoTree places;
  TextFormat::Parser parser;
  parser.AllowUnknownField(true);
  parser.SetRecursionLimit(32);
  parser.RecordErrorsTo(&complaints);
  parser.WriteLocationsTo(&places);
  if (!parser.ParseFromString(plain_text(bytes), &file.net) || !complaints.first_error.empty())
    throw Refusal(complaints.first_error);

  const auto line_of = [&](const char* list, int index) {
    return places.GetLocation(schema::Net::descriptor()->FindFieldByName(list), index).line + 1;
  };
  for (int i = 0; i < file.net.input_size(); ++i) file.input_lines.push_back(line_of("input", i));
  const bool old = file.net.layers_size() > 0;
  if (old && file.net.layer_size() > 0)
    throw Refusal(at_line(std::max(line_of("layer", 0), line_of("layers", 0))) +
                  "the file mixes `layer` with the old `layers`; Caffe takes only one");
  const auto* const list = schema::Net::descriptor()->FindFieldByName(old ? "layers" : "layer");
  std::vector<Place> starts;
  for (schema::Layer& fields : old ? *file.net.mutable_layers() : *file.net.mutable_layer()) {
    const TextFormat::ParseLocation start = places.GetLocation(list, static_cast<int>(starts.size()));
    starts.emplace_back(start.line, start.column);
    if (old) fields.set_type(new_type_name(fields.type()));
    for (const std::string& name : fields.param_name()) fields.add_param()->set_name(name);
    file.layers.push_back({std::move(fields), start.line + 1});
  }
  file.net.clear_layer();
  file.net.clear_layers();

  const bool located = std::ranges::is_sorted(starts);  // Not so in a [list] of layers.
  for (const UnknownField& field : complaints.unknown) {
    const auto after = std::ranges::upper_bound(starts, field.place) - starts.begin();
    if (field.message == "Net" || field.message == "State" || after == 0 || !located) refuse_field(field);
    file.layers[static_cast<std::size_t>(after - 1)].unknown_fields.push_back(field.name);
  }
  std::erase_if(file.layers, [&](const DeclaredLayer& layer) { return !is_included(file.net.state(), layer); });
  return file;
}

}  // namespace constshape::tool::caffe
