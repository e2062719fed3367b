#include "tflite/decode.hpp"

#include <constshape/shape/checked.hpp>
#include <constshape/weights/saved_tensor.hpp>

#include <cstring>
#include <utility>

#include "core/refusal.hpp"

namespace constshape::tool::tflite {
namespace {

/// A flatbuffer's bytes are little-endian, and need not be aligned.
template <class T>
T element_at(std::string_view bytes, std::size_t index) {
  T value;
  std::memcpy(&value, &bytes[index * sizeof(T)], sizeof(T));
  return flatbuffers::EndianScalar(value);
}

template <class T>
double widened(std::string_view bytes, std::size_t index) {
  return static_cast<double>(element_at<T>(bytes, index));
}

double widened_half(std::string_view bytes, std::size_t index) {
  return detail::from_f16(element_at<std::uint16_t>(bytes, index));
}

double widened_bfloat(std::string_view bytes, std::size_t index) {
  return detail::from_bf16(element_at<std::uint16_t>(bytes, index));
}

/// Two to a byte, the low one first.
double widened_nibble(std::string_view bytes, std::size_t index) {
  const int nibble = element_at<std::uint8_t>(bytes, index / 2) >> (index % 2 * 4) & 15;
  return nibble < 8 ? nibble : nibble - 16;
}

struct Encoding {
  Type type;
  std::int64_t bits;
  double (*read)(std::string_view bytes, std::size_t index);
};

constexpr Encoding encodings[] = {
    {Type::FLOAT32, 32, widened<float>},      {Type::FLOAT64, 64, widened<double>},
    {Type::FLOAT16, 16, widened_half},        {Type::BFLOAT16, 16, widened_bfloat},
    {Type::INT4, 4, widened_nibble},          {Type::INT8, 8, widened<std::int8_t>},
    {Type::UINT8, 8, widened<std::uint8_t>},  {Type::BOOL, 8, widened<std::uint8_t>},
    {Type::INT16, 16, widened<std::int16_t>}, {Type::INT32, 32, widened<std::int32_t>},
    {Type::INT64, 64, widened<std::int64_t>},
};

Refusal bad_constant(const FileTensor& tensor, const std::string& why) {
  return Refusal("the constant " + quote(tensor.name) + " " + why);
}

const Encoding& encoding_of(const FileTensor& tensor) {
  for (const Encoding& encoding : encodings)
    if (encoding.type == tensor.type()) return encoding;
  throw bad_constant(tensor, "has the type " + type_name(tensor.type()));
}

void check_length(const FileTensor& tensor, std::int64_t count) {
  const std::int64_t needed = detail::divide_up(detail::checked_mul(count, encoding_of(tensor).bits), 8);
  if (std::cmp_less(tensor.bytes.size(), needed))
    throw bad_constant(
        tensor, "of " + describe(tensor.extents) + " has only " + std::to_string(tensor.bytes.size()) + " bytes");
}

/// Older converters gave a bias the axis of its kernel.
std::size_t quantised_axis(const FileTensor& tensor) {
  return tensor.extents.size() == 1 ? 0 : static_cast<std::size_t>(tensor.table->quantisation()->axis());
}

void check_quantisation(const FileTensor& tensor) {
  const schema::Quantisation& scheme = *tensor.table->quantisation();
  if (scheme.other_scheme() != 0) throw bad_constant(tensor, "is not quantised by tensor or by channel");
  const std::uint32_t scales = scheme.scale()->size();
  const std::size_t axis = quantised_axis(tensor);
  if ((scales > 1 && (axis >= tensor.extents.size() || tensor.extents[axis] != scales)) ||
      (scheme.zero_point() && scheme.zero_point()->size() > 1 && scheme.zero_point()->size() != scales))
    throw bad_constant(tensor, "does not have a scale and a zero point for each channel");
}

template <class T>
void dequantise(const FileTensor& tensor, std::vector<T>& values) {
  const schema::Quantisation& scheme = *tensor.table->quantisation();
  const std::uint32_t channels = scheme.scale()->size();
  std::size_t run = 1;
  for (std::size_t axis = tensor.extents.size(); channels > 1 && --axis > quantised_axis(tensor);)
    run *= static_cast<std::size_t>(tensor.extents[axis]);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto channel = static_cast<std::uint32_t>(i / run % channels);
    const std::int64_t zero = zero_point_of(tensor, channel);
    values[i] = static_cast<float>(values[i] - static_cast<T>(zero)) * scheme.scale()->Get(channel);
  }
}

}  // namespace

std::int64_t zero_point_of(const FileTensor& tensor, std::uint32_t channel) {
  const auto* zeros = tensor.table->quantisation()->zero_point();
  if (!zeros || zeros->size() == 0) return 0;
  return element_at<std::int64_t>({reinterpret_cast<const char*>(zeros->Data()), zeros->size() * sizeof(std::int64_t)},
                                  channel % zeros->size());
}

void check_constant(const FileTensor& tensor) {
  if (count_of(tensor.extents) > max_elements)
    throw bad_constant(tensor, "of " + describe(tensor.extents) + " is too large");
  check_length(tensor, tensor.table->sparsity() ? 0 : count_of(tensor.extents));
  if (tensor.is_quantised()) check_quantisation(tensor);
}

template <class T>
std::vector<T> decode_elements(const FileTensor& tensor) {
  const auto read = encoding_of(tensor).read;
  std::vector<T> values(static_cast<std::size_t>(count_of(tensor.extents)));
  if (tensor.table->sparsity()) {
    const std::vector<std::size_t> places = sparse_places(tensor);
    check_length(tensor, std::ssize(places));
    for (std::size_t i = 0; i < places.size(); ++i) values[places[i]] = static_cast<T>(read(tensor.bytes, i));
  } else {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<T>(read(tensor.bytes, i));
  }
  return values;
}

template <class T>
std::vector<T> decode(const FileTensor& tensor) {
  std::vector<T> values = decode_elements<T>(tensor);
  if (tensor.is_quantised()) dequantise(tensor, values);
  return values;
}

template std::vector<std::int32_t> decode_elements(const FileTensor&);
template std::vector<float> decode(const FileTensor&);
template std::vector<double> decode(const FileTensor&);

}  // namespace constshape::tool::tflite
