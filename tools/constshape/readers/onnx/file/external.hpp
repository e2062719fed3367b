#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace constshape::tool::onnx {

/// The files beside a model that hold its weights. They are mapped, so only what is used is read.
class ExternalFiles {
 public:
  explicit ExternalFiles(std::filesystem::path model) : model_(std::move(model)) {}
  ExternalFiles(const ExternalFiles&) = delete;
  ExternalFiles& operator=(const ExternalFiles&) = delete;
  ~ExternalFiles();

  /// Refuses a location that leads out of the model's folder, whether by its own path or by a link. If the model is a
  /// link itself, as in a Hugging Face cache, a link may also lead to the folder where the model really lies.
  std::string_view bytes_of(const std::string& location);

  // Of all that have been asked for.
  std::size_t size() const;
  std::vector<std::filesystem::path> paths() const;

 private:
  std::filesystem::path model_;
  std::map<std::filesystem::path, std::string_view> mapped_;
};

}  // namespace constshape::tool::onnx
