#include "readers/onnx/file/external.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "core/refusal.hpp"

namespace constshape::tool::onnx {
namespace {

bool leads_out(const std::filesystem::path& relative) {
  return relative.empty() || relative.has_root_path() || *relative.begin() == "..";
}

std::string_view map_file(const std::filesystem::path& path) {
  const std::size_t size = std::filesystem::file_size(path);
  if (size == 0) return {};
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
  if (descriptor < 0) throw std::system_error(errno, std::generic_category());
  const void* start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  const int cause = errno;
  ::close(descriptor);
  if (start == MAP_FAILED) throw std::system_error(cause, std::generic_category());
  return {static_cast<const char*>(start), size};
}

}  // namespace

ExternalFiles::~ExternalFiles() {
  for (const auto& [path, bytes] : mapped_)
    if (!bytes.empty()) ::munmap(const_cast<char*>(bytes.data()), bytes.size());
}

std::size_t ExternalFiles::size() const {
  std::size_t total = 0;
  for (const auto& [path, bytes] : mapped_) total += bytes.size();
  return total;
}

std::vector<std::filesystem::path> ExternalFiles::paths() const {
  std::vector<std::filesystem::path> paths;
  paths.reserve(mapped_.size());
  for (const auto& [path, bytes] : mapped_) paths.push_back(path);
  return paths;
}

std::string_view ExternalFiles::bytes_of(const std::string& location) {
  namespace fs = std::filesystem;
  const std::string subject = "its external data " + quote(location);
  const auto outside = [&] { return Refusal(subject + " is outside the model's folder, and is not read from there"); };
  if (location.find('\0') != std::string::npos || leads_out(fs::path(location).lexically_normal())) throw outside();
  try {
    const fs::path folder = fs::canonical(fs::absolute(model_).parent_path());
    const fs::path path = fs::canonical(folder / location);
    const fs::path real_folder = fs::canonical(model_).parent_path();
    if (leads_out(path.lexically_relative(folder)) && leads_out(path.lexically_relative(real_folder))) throw outside();
    if (!fs::is_regular_file(path)) throw Refusal(subject + " is not a regular file");
    if (!mapped_.contains(path)) mapped_.emplace(path, map_file(path));
    return mapped_.at(path);
  } catch (const std::system_error& error) {
    throw Refusal(subject + " cannot be read: " + error.code().message() + ". It belongs beside the model");
  }
}

}  // namespace constshape::tool::onnx
