#include "readers/tflite/call.hpp"

#include "ir/fourier.hpp"
#include "readers/tflite/int8.hpp"

namespace constshape::tool::tflite {

const FileTensor& Call::tensor(std::size_t input) const {
  if (!has(input)) throw Refusal("it lacks input " + std::to_string(input));
  return file.tensors[op.inputs[input]];
}

Tensor Call::data(std::size_t index) {
  const Tensor x = input(index);
  if (tensor(index).is_complex()) return complex_part(x, 0);
  if (!op.is_quantised || (op.code == Code::QUANTIZE && tensor(index).type() == FileType::FLOAT32)) return x;
  const Quantization scale = quantization_of(tensor(index));
  return x->is_constant() ? as_int8(x, {scale}) : x;
}

Tensors Call::all_data() {
  Tensors all{data()};
  while (all.size() < input_count()) all.push_back(data(all.size()));
  return all;
}

std::pair<Extents, Extents> Call::pairs(std::size_t index, std::size_t axes) {
  const Extents list = integers(index, "pads");
  if (list.size() != 2 * axes) throw Refusal(quote(tensor(index).name) + " does not have a pair for each axis");
  std::pair<Extents, Extents> both;
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (list[i] < 0 || list[i] > max_elements)
      throw Refusal(quote(tensor(index).name) + " has a pad of " + std::to_string(list[i]));
    (i % 2 == 0 ? both.first : both.second).push_back(list[i]);
  }
  return both;
}

Label Call::rescaling() const { return op.is_quantised ? Label(names.scale, quantization_of(output())) : name; }

}  // namespace constshape::tool::tflite
