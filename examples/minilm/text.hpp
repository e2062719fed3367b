#pragma once

// UTF-8 text, and the files that hold it.

#include <filesystem>
#include <string>
#include <vector>

namespace minilm {

/// Throws unless it is UTF-8 with no null character. `origin` names it in the message.
void check_utf8(const std::string& text, const std::string& origin);

/// Without their endings, which can be those of any system, or a byte order mark. Throws unless they are UTF-8.
std::vector<std::string> read_lines(const std::filesystem::path& path);

}  // namespace minilm
