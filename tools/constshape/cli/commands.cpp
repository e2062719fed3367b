#include "cli/commands.hpp"

#include <functional>
#include <iostream>
#include <memory>
#include <new>
#include <system_error>
#include <vector>

#include "cli/formats.hpp"
#include "cli/review.hpp"
#include "cli/staging.hpp"
#include "core/refusal.hpp"
#include "core/spelling.hpp"
#include "core/translation.hpp"
#include "emit/emit.hpp"

namespace constshape::tool {
namespace {

struct Review {
  std::string text;
  std::string json;
  std::string html;
};

std::string file_name(const Request& request) { return std::filesystem::path(request.model).filename().string(); }

/// A path of "-" is the standard output, and an empty one is a report that was not asked for.
void deliver(const std::vector<TextFile>& reports) {
  std::vector<TextFile> files = reports;
  std::erase_if(files, [](const TextFile& file) { return file.path.empty() || file.path == "-"; });
  write_together(files);
  for (const TextFile& report : reports)
    if (report.path == "-" && !(std::cout << report.text << std::flush))
      throw Refusal("cannot write to the standard output");
}

void warn_if_slow_to_compile(const Translation& translation) {
  constexpr std::int64_t many = 4'000'000;
  if (const std::int64_t count = translation.graph->view().totals.parameters; count > many)
    std::cerr << "warning: a header of " << count << " weights takes long and much memory to compile. Without --embed "
              << "they go to a file.\n";
}

/// Reads and translates the model, and hands it to `use`. A refusal on the way is put down to the model's file.
ExitCode with_model(const Request& request, const std::function<void(const Translation&)>& use) {
  const InputShapes shapes(request.input_shapes);
  try {
    const std::unique_ptr<Model> model = read_model(request.model, request.weights);
    const Translation translation = translate(*model, shapes);
    for (const std::string& warning : translation.warnings) std::cerr << "warning: " << warning << '\n';
    use(translation);
    return translation.fault ? ExitCode::shape_fault : ExitCode::valid;
  } catch (const Refusal& refusal) {
    throw Refusal(shown(request.model) + ": " + refusal.what());
  } catch (const std::bad_alloc&) {
    throw Refusal(shown(request.model) + ": there is not enough memory for the model");
  }
}

}  // namespace

ExitCode check(const Request& request) {
  if (!request.json.empty() && request.json == request.html) throw Refusal("--json and --html name the same file");
  for (const std::string& path : {request.json, request.html}) {
    if (path.empty() || path == "-") continue;
    for (const std::string& source : {request.model, request.weights})
      if (std::error_code missing; std::filesystem::equivalent(path, source, missing))
        throw Refusal(shown(path) + " is the model's own file; give the report another name");
    check_overwrite(path, request.force);
  }

  Review review;
  const ExitCode code = with_model(request, [&](const Translation& translation) {
    if (request.json != "-" && request.html != "-") review.text = text_review(translation);
    if (!request.json.empty()) review.json = json_review(translation);
    if (!request.html.empty()) review.html = html_review(translation, file_name(request));
  });
  deliver({{request.json, review.json}, {request.html, review.html}, {"-", review.text}});
  return code;
}

ExitCode import_model(const Request& request) {
  check_project_name(request.name);
  const Project project{request.name, file_name(request), request.embed};
  return with_model(request, [&](const Translation& translation) {
    if (translation.fault) {
      std::cerr << text_review(translation);
      return;
    }
    const std::string weights = project.embeds ? "weights.hpp" : "weights.safetensors";
    const std::vector<std::string> names{"network.hpp", weights, "main.cpp", "CMakeLists.txt"};
    Staging files(request.folder, names, request.force);
    if (project.embeds) {
      warn_if_slow_to_compile(translation);
      write_weights_header(translation, project, files[weights]);
    } else {
      write_weights(translation, files[weights]);
    }
    write_text(files["network.hpp"], network_header(translation, project));
    write_text(files["main.cpp"], main_source(translation, project));
    write_text(files["CMakeLists.txt"], cmake_lists(project));
    files.commit();
    std::cout << "Wrote " << joined(names) << " in " << shown(request.folder) << '\n';
  });
}

}  // namespace constshape::tool
