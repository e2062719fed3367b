#pragma once

#include <constshape/backends/cpu/options.hpp>
#include <constshape/io/would_overwrite.hpp>
#include <constshape/runner/command_line.hpp>
#include <constshape/weights/failure.hpp>

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

struct Arguments {
  std::vector<std::string> files;  ///< The weights unless they are embedded, the inputs, then the outputs.
  int repeat = 0;
  int threads = 1;
  bool profile = false;

  Status parse(const Job& job, bool embedded) {
    for (std::size_t i = 1; i < job.argv.size(); ++i) {
      const std::string_view argument = job.argv[i];
      if (argument == "--repeat" || argument == "--threads") {
        const std::string_view text = ++i < job.argv.size() ? job.argv[i] : "";
        const int most = argument == "--repeat" ? 1'000'000'000 : max_threads;
        if (!parse_count(text, most, argument == "--repeat" ? repeat : threads))
          return failure({argument, " needs a whole number from 1 to ", most});
      } else if (argument == "--profile") {
        profile = true;
      } else {
        files.emplace_back(argument);
      }
    }
    return check_files(job, embedded);
  }

 private:
  Status check_files(const Job& job, bool embedded) const {
    const std::size_t first_output = (embedded ? 0 : 1) + job.inputs.size();
    for (std::size_t i = first_output; i < files.size(); ++i)
      for (std::size_t earlier = 0; earlier < i; ++earlier)
        if (would_overwrite(files[i], files[earlier]))
          return failure({"the output ", files[i], " would overwrite ", files[earlier]});
    const auto is_option = [](const std::string& file) { return file.starts_with("--"); };
    if (std::none_of(files.begin(), files.end(), is_option) && files.size() == first_output + job.outputs.size())
      return {};
    return failure({"usage: ", job.name, embedded ? "" : " weights.safetensors", usage(job.inputs, "input"),
                    usage(job.outputs, "output"), " [--repeat N] [--threads N] [--profile]"});
  }

  static bool parse_count(std::string_view text, int most, int& count) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
    return error == std::errc() && end == text.data() + text.size() && count >= 1 && count <= most;
  }

  static std::string usage(std::span<const NpyPort> ports, const char* direction) {
    if (ports.size() == 1) return compose({" ", direction, ".npy"});
    std::string text;
    for (const NpyPort& port : ports) text += compose({" ", direction, "-", port.name, ".npy"});
    return text;
  }
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
