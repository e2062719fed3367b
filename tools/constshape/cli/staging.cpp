#include "cli/staging.hpp"

#include <constshape/io/would_overwrite.hpp>

#include <cerrno>
#include <cstdlib>
#include <ranges>
#include <system_error>
#include <utility>

#include "core/refusal.hpp"

namespace constshape::tool {

namespace fs = std::filesystem;

void Protection::refuse_source(const fs::path& output) const {
  for (const fs::path& source : sources)
    if (would_overwrite(output, source))
      throw Refusal("writing " + shown_path(output) + " would destroy the model's own file " + shown_path(source) +
                    "; write somewhere else");
}

void Protection::check(const fs::path& output) const {
  refuse_source(output);
  std::error_code missing;
  const fs::file_status status = fs::symlink_status(output, missing);
  if (is_directory(status)) throw Refusal(shown_path(output) + " is a folder, and a file is to be written there");
  const bool holds_nothing = is_character_file(fs::status(output, missing)) || is_fifo(fs::status(output, missing));
  if (exists(status) && !holds_nothing && !force)
    throw Refusal(shown_path(output) + " exists; give --force to overwrite it");
}

Uninterrupted::Uninterrupted() {
  sigset_t held{};
  sigemptyset(&held);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) sigaddset(&held, signal);
  sigprocmask(SIG_BLOCK, &held, &before_);
}

Uninterrupted::~Uninterrupted() { sigprocmask(SIG_SETMASK, &before_, nullptr); }

Staging::Staging(fs::path folder, std::vector<std::string> names, const Protection& protection)
    : folder_(std::move(folder)), names_(std::move(names)) {
  if (folder_.empty()) throw Refusal("the name of the folder to write is empty");
  try {
    create_folders();  // First, since until then a path such as new/.. leads nowhere.
    for (const std::string& name : names_) protection.check(folder_ / name);
  } catch (...) {
    discard();
    throw;
  }
}

void Staging::create_folders() {
  fs::path prefix;
  for (const fs::path& part : folder_) {
    prefix /= part;
    std::error_code error;
    if (fs::is_directory(prefix, error)) continue;
    if (!fs::create_directory(prefix, error))
      throw Refusal("cannot create the folder " + shown_path(prefix) + ": " + error.message());
    created_.push_back(prefix);
  }
  std::string pattern = (folder_ / ".constshape-XXXXXX").string();
  if (mkdtemp(pattern.data()) == nullptr)
    throw Refusal("cannot write in " + shown_path(folder_) + ": " + std::generic_category().message(errno));
  stage_ = pattern;
}

void Staging::commit() {
  std::vector<std::pair<fs::path, fs::path>> moves;
  for (const std::string& name : names_) {
    if (exists(fs::symlink_status(folder_ / name))) moves.emplace_back(folder_ / name, stage_ / (name + ".old"));
    moves.emplace_back(stage_ / name, folder_ / name);
  }
  for (std::size_t done = 0; done < moves.size(); ++done) {
    std::error_code error;
    fs::rename(moves[done].first, moves[done].second, error);
    if (!error) continue;
    for (std::error_code ignored; done-- > 0;) fs::rename(moves[done].second, moves[done].first, ignored);
    throw Refusal("cannot move the files into " + shown_path(folder_) + ": " + error.message());
  }
  created_.clear();
}

void Staging::discard() noexcept {
  std::error_code ignored;
  if (!stage_.empty()) fs::remove_all(stage_, ignored);
  for (const fs::path& folder : std::views::reverse(created_)) fs::remove(folder, ignored);
}

}  // namespace constshape::tool
