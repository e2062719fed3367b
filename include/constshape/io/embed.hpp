#pragma once

// Writes weights as a C++ header, in the format of weights/embedded_format.hpp.

#include <constshape/diagnostics/printable.hpp>
#include <constshape/io/byte_sink.hpp>
#include <constshape/io/cpp_names.hpp>
#include <constshape/weights/embedding.hpp>
#include <constshape/weights/failure.hpp>
#include <constshape/weights/weights.hpp>

#include <bit>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

namespace constshape {
namespace detail {

inline std::string literal(std::int32_t number) { return std::to_string(number); }
inline std::string literal(std::uint32_t number) { return std::to_string(number) + "U"; }

/// The shortest that gives the same bits.
inline std::string literal(float real) {
  if (!is_finite(real)) return "std::bit_cast<float>(" + literal(std::bit_cast<std::uint32_t>(real)) + ")";
  char digits[32]{};
  const std::string text(digits, std::to_chars(digits, std::end(digits), real).ptr);
  return text + (text.find_first_of(".e") == std::string::npos ? ".0F" : "F");
}

template <class T>
void write_array(ByteSink& sink, std::string_view type, std::string_view name, const std::vector<T>& items) {
  constexpr std::size_t width = 120;
  std::string line = std::string(sizeof(T) < 4 ? "  alignas(4)" : " ") + " static constexpr std::array<" +
                     std::string(type) + ", " + std::to_string(items.size()) + "> " + std::string(name) + "{";
  for (std::size_t i = 0; i < items.size(); ++i) {
    const std::string item = literal(+items[i]) + (i + 1 < items.size() ? "," : "");
    if (i == 0 || line.size() + item.size() + 2 > width) {
      sink.write(line + "\n");
      line = "    ";
    }
    line += item;
  }
  sink.write(line + "};\n");
}

inline Status write_embedded(const StoredWeights& weights, const std::string& path, std::string_view name) {
  if (!is_qualified_name(name))
    return failure({printable_name(name),
                    " cannot name the weights; give a C++ name such as model::weights, with no keyword in it"});
  const Embedding data(weights);
  if (!data.status) return data.status;
  const std::size_t cut = name.rfind("::");
  const std::string scope(cut == std::string_view::npos ? "" : name.substr(0, cut));
  const std::string constant(name.substr(scope.empty() ? 0 : cut + 2));

  ByteSink sink(path);
  sink.write(
      "#pragma once\n\n// Weights that constshape wrote, for micro::Engine or Weights. Do not edit them.\n"
      "// clang-format off\n// NOLINTBEGIN\n\n#include <array>\n#include <bit>\n#include <cstdint>\n\n");
  if (!scope.empty()) sink.write("namespace " + scope + " {\n\n");
  sink.write("struct " + constant +
             "_data {\n  static constexpr int constshape_format = " + std::to_string(embedded_version) + ";\n");
  write_array(sink, "std::uint32_t", "layers", data.layers);
  write_array(sink, "std::uint32_t", "orders", data.orders);
  write_array(sink, "float", "floats", data.floats);
  write_array(sink, "float", "affines", data.affines);
  write_array(sink, "std::int8_t", "values", data.values);
  write_array(sink, "std::int32_t", "words", data.words);
  write_array(sink, "float", "scales", data.scales);
  write_array(sink, "std::int32_t", "zero_points", data.zero_points);
  write_array(sink, "float", "weight_scales", data.weight_scales);
  sink.write("};\n\ninline constexpr " + constant + "_data " + constant + ";\n\n");
  if (!scope.empty()) sink.write("}  // namespace " + scope + "\n\n");
  sink.write("// NOLINTEND\n");
  return sink.finish();
}

}  // namespace detail

/// Writes a header that defines the constant `name`, such as "model::weights", for a device with no files. It checks
/// the weights first, and leaves an existing file as it was if it fails.
template <class Net>
Status embed_weights(const Weights<Net>& weights, const std::string& path, std::string_view name) {
  return detail::write_embedded(detail::WeightsAccess::stored(weights), path, name);
}

}  // namespace constshape
