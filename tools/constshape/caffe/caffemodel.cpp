#include "caffe/caffemodel.hpp"

#include <constshape/graph/graph.hpp>
#include <constshape/io/file_kind.hpp>
#include <constshape/weights/saved_tensor.hpp>

#include <google/protobuf/io/coded_stream.h>
#include <schema.pb.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>

#include "core/refusal.hpp"

namespace constshape::tool::caffe {
namespace {

Refusal damaged() {
  return Refusal("the file is damaged, is cut short or is no caffemodel; copy or download it again");
}

/// Visits the strings and messages of a message. Nothing is kept of the others, however many a file has.
void for_each_field(std::string_view message, const std::function<void(int, std::string_view)>& visit) {
  google::protobuf::io::CodedInputStream stream(reinterpret_cast<const std::uint8_t*>(message.data()),
                                                static_cast<int>(message.size()));
  while (stream.CurrentPosition() < std::ssize(message)) {
    const std::uint32_t tag = stream.ReadTag();
    std::uint64_t number = 0;
    bool read = false;
    switch (tag < 8 ? 7 : tag % 8) {  // Protobuf's wire types.
      case 0: read = stream.ReadVarint64(&number); break;
      case 1: read = stream.Skip(8); break;
      case 5: read = stream.Skip(4); break;
      case 2:
        read = stream.ReadVarint64(&number) && number <= message.size() && stream.Skip(static_cast<int>(number));
        break;
      default: break;
    }
    if (!read) throw damaged();
    const auto end = static_cast<std::size_t>(stream.CurrentPosition());
    if (tag % 8 == 2) visit(static_cast<int>(tag / 8), message.substr(end - number, number));
  }
}

Stored parse_blob(std::string_view bytes) {
  schema::Blob blob;
  if (!blob.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) || blob.shape().dim_size() > 32)
    throw damaged();
  const bool four_axes = blob.has_num() || blob.has_channels() || blob.has_height() || blob.has_width();
  const auto tensor = std::make_shared<SavedTensor>();
  tensor->shape = four_axes ? Extents{blob.num(), blob.channels(), blob.height(), blob.width()}
                            : Extents(blob.shape().dim().begin(), blob.shape().dim().end());

  constexpr const char* types[] = {"F64", "F32", "F16"};
  const int type = blob.has_raw_data() ? blob.raw_data_type() : (blob.has_double_data() ? 0 : 1);
  if (type < 0 || type > 2) throw Refusal("a blob holds neither doubles, floats nor halves");
  const std::string& data = blob.has_raw_data() ? blob.raw_data() : (type == 0 ? blob.double_data() : blob.data());
  tensor->type = types[type];
  tensor->bytes.resize(data.size());
  if (!data.empty()) std::memcpy(tensor->bytes.data(), data.data(), data.size());
  if (const Status status = detail::check_byte_count(*tensor, 8 >> type); !status)
    throw Refusal("a blob " + status.message());

  return {tensor->shape,
          [tensor] {
            std::vector<float> values;
            if (const Status status = to_floats(*tensor, values); !status) throw Refusal("a blob " + status.message());
            return values;
          },
          tensor.get()};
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
  std::vector<Stored> blobs;
  for_each_field(bytes, [&](int field, std::string_view value) {  // NOLINT(misc-no-recursion)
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
  if (const Status status = detail::check_file_kind(bytes.substr(0, 512), {"a caffemodel", ""}); !status)
    throw Refusal(bytes.starts_with("\x89HDF") ? "this is an HDF5 file; load it in Caffe and save it with net.save"
                                               : status.message());
  Caffemodel model;
  for_each_field(bytes, [&](int field, std::string_view layer) {
    if (field == 100 || field == 2) parse_layer(layer, field == 100 ? current : old_layers, model);
  });
  return model;
}

}  // namespace constshape::tool::caffe
