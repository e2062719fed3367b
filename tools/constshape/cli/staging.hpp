#pragma once

#include <csignal>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace constshape::tool {

/// What a command must not overwrite.
struct Protection {
  std::vector<std::filesystem::path> sources;  ///< The files that it reads.
  bool force = false;                          ///< Whether it may replace other files.

  void refuse_source(const std::filesystem::path& output) const;
  /// Also refuses a folder, and any file that exists unless `force`.
  void check(const std::filesystem::path& output) const;
};

/// Holds back the signals that would end the program, for as long as it lives.
class Uninterrupted {
 public:
  Uninterrupted();
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted();

 private:
  sigset_t before_{};
};

/// Files that appear in a folder all together or not at all. Until `commit` they lie in a hidden folder within it.
class Staging {
 public:
  Staging(std::filesystem::path folder, std::vector<std::string> names, const Protection& protection);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging() { discard(); }

  /// Where to write one of the files.
  std::filesystem::path operator[](const std::string& name) const { return stage_ / name; }

  void commit();

 private:
  void create_folders();
  void discard() noexcept;

  Uninterrupted uninterrupted_;
  std::filesystem::path folder_;
  std::vector<std::string> names_;
  std::vector<std::filesystem::path> created_;  ///< Outermost first.
  std::filesystem::path stage_;
};

}  // namespace constshape::tool
