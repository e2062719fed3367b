#pragma once

// Constants. Their elements are worked out when they are asked for, so folding the operators on a tensor of weights
// neither reads nor copies it.

#include <constshape/quant/quantization.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ir/extents.hpp"
#include "ir/type.hpp"

namespace constshape::tool::ir {

/// One element. That of an integer or a bool is exact in `integer`, and any other in `real`.
struct Number {
  double real = 0;
  std::int64_t integer = 0;

  Number() = default;
  /// `integer` is rounded towards zero and saturates. NaN gives 0.
  Number(double value);
  Number(std::integral auto value) : real(static_cast<double>(value)), integer(static_cast<std::int64_t>(value)) {}
};

/// What is left of a number in an element of this type. A real is rounded, and an integer keeps its low bits.
Number held_as(Type type, Number x);
/// As a cast in C.
Number converted(Number x, Type from, Type to);

using ElementReader = std::function<Number(std::int64_t)>;

struct Elements {
  ElementReader at;              ///< By row-major index. Empty if the model came without its weights.
  std::int64_t in_file = 0;      ///< How many values of the file they come from.
  std::string name{};            ///< Of the file's tensor that they come from.
  const void* floats = nullptr;  ///< Where they lie as float32, if they do. It need not be aligned.
  std::int64_t cost = 1;         ///< Calls of `at` that one call leads to.
};

struct Array {
  Type type = Type::float32;
  Extents extents{};
  std::shared_ptr<const Elements> elements{};
  /// If it is quantised: one for all, or one for each filter of a kernel. The elements are what the int8s stand for.
  std::vector<Quantization> quantization{};

  Number at(std::int64_t index) const { return elements->at(index); }
  std::vector<float> floats() const;
  template <class T>
  std::vector<T> integers() const {
    std::vector<T> values(static_cast<std::size_t>(count_of(extents)));
    for (std::int64_t i = 0; T & value : values) value = static_cast<T>(at(i++).integer);
    return values;
  }
};

Array make_array(Type type, Extents extents, Elements elements);
Array filled(Type type, Extents extents, Number value);
/// The elements of a file: little-endian, with those of less than a byte packed from the low bits up. The bytes must
/// outlive the result, and be at least `bytes_needed`.
Elements raw_elements(Type type, std::string_view bytes, std::string name);
std::int64_t bytes_needed(Type type, std::int64_t count);
/// The element whose bits are the low ones of `word`.
Number from_bits(Type type, std::uint64_t word);

template <class T>
Array listed(Type type, Extents extents, std::vector<T> values) {
  const std::int64_t count = std::ssize(values);
  return make_array(type, std::move(extents),
                    {[kept = std::move(values)](std::int64_t i) { return Number(at(kept, i)); }, count});
}

/// A few bytes of a model can ask for any amount of work on constants, so that work has a budget.
class Budget {
 public:
  /// A larger model may do more, as when it standardises all of its weights.
  explicit Budget(std::size_t file_bytes);

  /// An array whose `element` reads `reads` elements of each source.
  Array derive(Type type, Extents extents, const std::vector<Array>& sources, ElementReader element,
               std::int64_t reads = 1);
  /// Pays for the memory of so many numbers.
  void keep(std::int64_t count);
  /// Pays for the time that it takes to read all of an array.
  void read(const Array& x);
  /// Pays for the elements of weights that the file does not hold.
  void write(const Array& x);

 private:
  std::int64_t reads_left_ = std::int64_t{1} << 27;
  std::int64_t kept_left_ = std::int64_t{1} << 23;
  std::int64_t invented_left_ = std::int64_t{1} << 26;
};

}  // namespace constshape::tool::ir
