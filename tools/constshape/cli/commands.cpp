#include "cli/commands.hpp"

#include <constshape/io/would_overwrite.hpp>

#include <filesystem>
#include <functional>
#include <iostream>
#include <new>
#include <vector>

#include "cli/formats.hpp"
#include "cli/staging.hpp"
#include "core/refusal.hpp"
#include "core/spelling.hpp"
#include "emit/emit.hpp"
#include "lower/translation.hpp"

namespace constshape::tool {
namespace {

std::string file_name(const Request& request) { return std::filesystem::path(request.model).filename().string(); }

/// A path of "-" is the standard output.
void deliver(const std::vector<File>& reports) {
  std::vector<File> files = reports;
  std::erase_if(files, [](const File& file) { return file.path == "-"; });
  write_together(files);
  for (const File& report : reports)
    if (report.path == "-" && !(std::cout << report.bytes << std::flush))
      throw Refusal("cannot write to the standard output");
}

void warn_if_slow_to_compile(const Translation& translation) {
  constexpr std::int64_t many = 4'000'000;
  if (const std::int64_t count = translation.graph->parameter_count(); count > many)
    std::cerr << "warning: a header of " << count << " weights takes long and much memory to compile. Without --embed "
              << "they go to a file.\n";
}

/// "-" is the standard output, which may have been sent to a file.
std::filesystem::path destination(const std::filesystem::path& report) {
  return report == "-" ? "/dev/stdout" : report;
}

/// Refuses reports that would overwrite each other, or what is protected.
void check_destinations(const std::vector<File>& reports, const Protection& protection) {
  for (auto report = reports.begin(); report != reports.end(); ++report) {
    if (report->path == "-")
      protection.refuse_source(destination(report->path));
    else
      protection.check(report->path);
    for (auto earlier = reports.begin(); earlier != report; ++earlier)
      if (would_overwrite(destination(report->path), destination(earlier->path)))
        throw Refusal(shown_path(destination(earlier->path)) + " and " + shown_path(destination(report->path)) +
                      " are the same file, so one report would overwrite the other");
  }
}

Protection protection_for(const Request& request, const ir::Source& model) {
  Protection protection{model.external_files, request.force};
  protection.sources.emplace_back(request.model);
  if (!request.weights.empty()) protection.sources.emplace_back(request.weights);
  return protection;
}

/// Reads and translates the model, and hands it to `use`. A refusal on the way is put down to the model's file.
ExitCode with_model(const Request& request, const std::function<void(const Translation&, const Protection&)>& use) {
  const InputShapes shapes(request.cut.shapes_of_inputs());
  try {
    const ir::Source model = read_model(request.model, request.weights, request.cut);
    const Translation translation = translate(model, shapes);
    for (const std::string& warning : translation.warnings) std::cerr << "warning: " << warning << '\n';
    use(translation, protection_for(request, model));
    return translation.fault ? ExitCode::shape_fault : ExitCode::valid;
  } catch (const Refusal& refusal) {
    throw Refusal(shown_path(request.model) + ": " + refusal.what());
  } catch (const std::bad_alloc&) {
    throw Refusal(shown_path(request.model) + ": there is not enough memory for the model");
  }
}

}  // namespace

ExitCode check(const Request& request) {
  if (!request.json.empty() && request.json == request.html) throw Refusal("--json and --html name the same file");
  std::vector<File> reports;
  Protection protection;
  const ExitCode code = with_model(request, [&](const Translation& translation, const Protection& of_model) {
    protection = of_model;
    const TracedNetwork& network = *translation.graph;
    if (!translation.fault) network.check_weights();
    if (!request.json.empty()) reports.push_back({request.json, network.json_report(translation.fault)});
    if (!request.html.empty())
      reports.push_back({request.html, network.html_report(translation.fault, file_name(request))});
    if (request.json != "-" && request.html != "-") reports.push_back({"-", network.text_report(translation.fault)});
  });
  check_destinations(reports, protection);
  deliver(reports);
  return code;
}

ExitCode import_model(const Request& request) {
  check_project_name(request.name);
  const Project project{request.name, file_name(request), request.embed};
  return with_model(request, [&](const Translation& translation, const Protection& protection) {
    if (translation.fault) {
      std::cerr << translation.graph->text_report(translation.fault);
      return;
    }
    const std::string weights = project.embeds ? "weights.hpp" : "weights.safetensors";
    const std::vector<std::string> names{"network.hpp", weights, "main.cpp", "CMakeLists.txt"};
    Staging files(request.folder, names, protection);
    if (project.embeds) {
      warn_if_slow_to_compile(translation);
      translation.graph->write_weights_header(files[weights], project.name + "::weights");
    } else {
      translation.graph->write_weights(files[weights]);
    }
    write_together({{files["network.hpp"], network_header(translation, project)},
                    {files["main.cpp"], main_source(translation, project)},
                    {files["CMakeLists.txt"], cmake_lists(project)}});
    files.commit();
    std::cout << "Wrote " << joined(names) << " in " << shown_path(request.folder) << '\n';
  });
}

}  // namespace constshape::tool
