#include "cli/formats.hpp"

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>

#include "lower/lowering.hpp"

#ifdef CONSTSHAPE_READS_CAFFE
#include "readers/caffe/reader.hpp"
#endif
#ifdef CONSTSHAPE_READS_ONNX
#include "readers/onnx/reader.hpp"
#endif
#ifdef CONSTSHAPE_READS_TFLITE
#include "readers/tflite/reader.hpp"
#endif

namespace constshape::tool {
namespace {

enum class Format : std::uint8_t { onnx, tflite, prototxt };

bool starts_like_text(std::string_view opening) {
  const auto is_binary = [](unsigned char c) { return c < ' ' && (c < '\t' || c > '\r'); };
  return opening.starts_with("\xFF\xFE") || opening.starts_with("\xFE\xFF") || std::ranges::none_of(opening, is_binary);
}

Format format_of(const File& file) {
  const std::string_view opening = std::string_view(file.bytes).substr(0, 512);
  const std::filesystem::path extension = file.path.extension();
  if (opening.empty()) throw Refusal("the file is empty; save, copy or download it again");
  if (opening.size() >= 8 && opening.substr(4, 4) == "TFL3") return Format::tflite;
  if (const std::optional<Impostor> other = impostor_in(opening))
    throw Refusal("this is " + other->name + ", not a model that can be read; " +
                  (starts_like_text(opening) ? other->advice : "export the model as ONNX or TFLite"));
  if (extension == ".prototxt") return Format::prototxt;
  if (extension == ".caffemodel")
    throw Refusal("a caffemodel holds only weights; name the network's prototxt, and give this file to --weights");
  if (extension == ".tflite") throw Refusal("the file lacks TFLite's mark, TFL3; it is damaged, or in another format");
  // An ONNX file starts with the tag of its ir_version.
  if (extension == ".onnx" || opening[0] == '\x08') return Format::onnx;
  if (starts_like_text(opening)) return Format::prototxt;
  throw Refusal("this is not an ONNX file, a TFLite file or a Caffe prototxt");
}

ir::Source read_source(const std::filesystem::path& path, const std::filesystem::path& weights) {
  File file = read_file(path);
  const Format format = format_of(file);
  if (format != Format::prototxt && !weights.empty())
    throw Refusal("--weights is for a Caffe prototxt; this model holds its own weights");
#ifdef CONSTSHAPE_READS_CAFFE
  if (format == Format::prototxt) return read_caffe(file, weights);
#endif
#ifdef CONSTSHAPE_READS_ONNX
  if (format == Format::onnx) return read_onnx(std::move(file));
#endif
#ifdef CONSTSHAPE_READS_TFLITE
  if (format == Format::tflite) return read_tflite(std::move(file));
#endif
  throw Refusal("this build of the tool has no reader for the file's format");
}

}  // namespace

ir::Source read_model(const std::filesystem::path& path, const std::filesystem::path& weights, const Cut& cut) {
  ir::Source source = read_source(path, weights);
  ir::Lowering rules;
  apply_cut(source, cut, rules);
  return source;
}

}  // namespace constshape::tool
