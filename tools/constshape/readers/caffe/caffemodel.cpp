#include "readers/caffe/caffemodel.hpp"

#include <constshape/graph/graph.hpp>

#include <schema.pb.h>

#include "core/file.hpp"
#include "core/refusal.hpp"
#include "readers/wire.hpp"

namespace constshape::tool::caffe {
namespace {

Refusal damaged() {
  return Refusal("the file is damaged, is cut short or is no caffemodel; copy or download it again");
}

/// Visits the strings and messages of a message.
void for_each_part(std::string_view message, const std::function<void(int, std::string_view)>& visit) {
  const auto visit_part = [&](int number, std::optional<std::string_view> bytes) {
    if (bytes) visit(number, *bytes);
  };
  if (!for_each_field(message, visit_part)) throw damaged();
}

ir::Array parse_blob(std::string_view bytes) {
  const auto parsed = std::make_shared<schema::Blob>();
  const schema::Blob& blob = *parsed;
  if (!parsed->ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) || blob.shape().dim_size() > 32)
    throw damaged();
  const bool four_axes = blob.has_num() || blob.has_channels() || blob.has_height() || blob.has_width();
  const Extents extents = four_axes ? Extents{blob.num(), blob.channels(), blob.height(), blob.width()}
                                    : Extents(blob.shape().dim().begin(), blob.shape().dim().end());

  constexpr ir::Type types[] = {ir::Type::float64, ir::Type::float32, ir::Type::float16};
  const int type = blob.has_raw_data() ? blob.raw_data_type() : (blob.has_double_data() ? 0 : 1);
  if (type < 0 || type > 2) throw Refusal("a blob holds neither doubles, floats nor halves");
  const std::string& data = blob.has_raw_data() ? blob.raw_data() : (type == 0 ? blob.double_data() : blob.data());
  if (const std::int64_t needed = bytes_needed(types[type], ir::count_of(extents)); std::ssize(data) != needed)
    throw Refusal("a blob of " + ir::text_of(extents) + " holds " + std::to_string(data.size()) + " bytes, and needs " +
                  std::to_string(needed));
  ir::Elements elements = raw_elements(types[type], data, {});
  elements.at = [parsed, raw = elements.at](std::int64_t i) { return raw(i); };  // It keeps the bytes alive.
  return make_array(ir::Type::float32, extents, elements);
}

/// The numbers of a layer's fields in one generation of the format.
struct Generation {
  int name;
  int blobs;
};

constexpr Generation current{1, 7};
constexpr Generation old_layers{4, 6};
constexpr Generation oldest{1, 50};  // It lies in field 1 of an old layer.

// NOLINTNEXTLINE(misc-no-recursion): one level, for the oldest generation.
void parse_layer(std::string_view bytes, const Generation& generation, Caffemodel& model) {
  constexpr std::size_t most_blobs = 64;
  std::string name;
  std::vector<ir::Array> blobs;
  for_each_part(bytes, [&](int field, std::string_view value) {  // NOLINT(misc-no-recursion)
    if (field == generation.name) name = value;
    if (field == generation.blobs) blobs.push_back(parse_blob(value));
    if (field == 1 && &generation == &old_layers) parse_layer(value, oldest, model);
    if (blobs.size() > most_blobs) throw damaged();
  });
  // As in a prototxt, a non-breaking space is a space.
  for (std::size_t at = 0; (at = name.find("\u00A0", at)) != std::string::npos && at < 4096;) name.replace(at, 2, " ");
  if (!blobs.empty()) model.emplace(name, std::move(blobs));
  if (model.size() > max_layers) throw Refusal("the file has more than " + std::to_string(max_layers) + " layers");
}

}  // namespace

Caffemodel parse_caffemodel(std::string_view bytes) {
  if (const std::optional<Impostor> other = impostor_in(bytes))
    throw Refusal("this is " + other->name + ", not a caffemodel; " +
                  (bytes.starts_with("\x89HDF") ? "load it in Caffe and save it with net.save" : other->advice));
  Caffemodel model;
  for_each_part(bytes, [&](int field, std::string_view layer) {
    if (field == 100 || field == 2) parse_layer(layer, field == 100 ? current : old_layers, model);
  });
  return model;
}

}  // namespace constshape::tool::caffe
