#include "readers/tflite/decode.hpp"

#include <cstring>

namespace constshape::tool::tflite {
namespace {

Refusal bad_constant(const FileTensor& tensor, const std::string& why) {
  return Refusal("the constant " + quote(tensor.name) + " " + why);
}

void check_length(const FileTensor& tensor, std::int64_t count) {
  if (std::ssize(tensor.bytes) < bytes_needed(element_type(tensor), count))
    throw bad_constant(tensor,
                       "of " + text_of(tensor.extents) + " has only " + std::to_string(tensor.bytes.size()) + " bytes");
}

/// Where each value belongs is worked out when the first is read.
Elements filled_out(const FileTensor& tensor, const Elements& stored) {
  const auto sources = std::make_shared<std::vector<std::int32_t>>();
  const auto element = [&tensor, stored, sources](std::int64_t i) {
    if (sources->empty()) {
      const std::vector<std::size_t> places = sparse_places(tensor);
      check_length(tensor, std::ssize(places));
      sources->assign(static_cast<std::size_t>(count_of(tensor.extents)), -1);
      for (std::int32_t source = 0; const std::size_t place : places) (*sources)[place] = source++;
    }
    return at(*sources, i) < 0 ? Number() : stored.at(at(*sources, i));
  };
  return {element, stored.in_file};
}

}  // namespace

std::int64_t zero_point_of(const FileTensor& tensor, std::uint32_t channel) {
  const auto* zeros = tensor.table->quantisation()->zero_point();
  std::int64_t zero = 0;  // The list need not be aligned.
  if (zeros && zeros->size() > 0)
    std::memcpy(&zero, zeros->Data() + channel % zeros->size() * sizeof zero, sizeof zero);
  return zero;
}

Array stored_elements(const FileTensor& tensor) {
  const Type type = element_type(tensor);
  if (!is_supported(type)) throw bad_constant(tensor, "has the type " + type_name(tensor.type()));
  const bool sparse = tensor.table->sparsity() != nullptr;
  check_length(tensor, sparse ? 0 : count_of(tensor.extents));
  if (count_of(tensor.extents) > std::min(max_elements, (1 << 24) + 1024 * std::ssize(tensor.bytes)))
    throw bad_constant(tensor, "of " + text_of(tensor.extents) + " is too large");
  const Elements stored = raw_elements(type, tensor.bytes, {});
  return make_array(type, tensor.extents, sparse ? filled_out(tensor, stored) : stored);
}

Array decode(const FileTensor& tensor) {
  Array stored = stored_elements(tensor);
  if (!tensor.is_quantised()) return stored;
  const schema::Quantisation& scheme = *tensor.table->quantisation();
  if (scheme.other_scheme() != 0) throw bad_constant(tensor, "is not quantised by tensor or by channel");
  const std::uint32_t channels = scheme.scale()->size();
  // Older converters gave a bias the axis of its kernel.
  const auto axis = tensor.extents.size() == 1 ? 0 : static_cast<std::size_t>(scheme.axis());
  if ((channels > 1 && (axis >= tensor.extents.size() || tensor.extents[axis] != channels)) ||
      (scheme.zero_point() && scheme.zero_point()->size() > 1 && scheme.zero_point()->size() != channels))
    throw bad_constant(tensor, "does not have a scale and a zero point for each channel");
  const std::int64_t run = channels > 1 ? strides_of(tensor.extents)[axis] : 1;
  const auto element = [=, &tensor, &scheme](std::int64_t i) {
    const auto channel = static_cast<std::uint32_t>(i / run % channels);
    const auto steps = static_cast<float>(stored.at(i).real - static_cast<double>(zero_point_of(tensor, channel)));
    return Number(double{steps * scheme.scale()->Get(channel)});
  };
  return make_array(Type::float32, tensor.extents, {element, stored.elements->in_file});
}

}  // namespace constshape::tool::tflite
