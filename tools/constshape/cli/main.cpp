#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <csignal>
#include <exception>
#include <iostream>
#include <stdexcept>
#include <utility>

#include "cli/commands.hpp"

namespace {

using constshape::tool::ExitCode;
using constshape::tool::Request;

CLI::App* add_command(CLI::App& app, const char* name, const char* purpose, Request& request) {
  CLI::App* const command = app.add_subcommand(name, purpose);
  command->add_option("MODEL", request.model, "An ONNX file, a TFLite file or a Caffe prototxt");
  command->add_option("--weights", request.weights, "The caffemodel of a prototxt")->type_name("FILE");
  const auto add_list = [&](const char* option, std::vector<std::string>& values, const char* type,
                            const char* meaning) {
    command->add_option(option, values, meaning)->type_name(type)->allow_extra_args(false);
  };
  add_list("--input-shape", request.cut.shapes, "[NAME=]SHAPE",
           "An input's extents in the model's own order, such as 1x3x224x224. Repeat it for several inputs");
  add_list("--inputs", request.cut.inputs, "NAME,...", "Start the model at these tensors");
  add_list("--outputs", request.cut.outputs, "NAME,...", "End the model at these tensors");
  add_list("--set", request.cut.settings, "NAME=VALUE",
           "Make an input a constant, such as rate=16000 or mean=0.4,0.5,0.4. Repeat it for several inputs");
  add_list("--state", request.cut.states, "INPUT=OUTPUT",
           "Keep an output as the next run's value of an input, which starts as 0. Repeat it for several pairs");
  command->add_flag("--force", request.force, "Overwrite files that exist");
  return command;
}

ExitCode run(int argc, char** argv) {
  Request request;
  CLI::App app("Checks a trained model's shapes, and turns it into a constshape network.", "constshape");
  app.footer("Exit codes: 0 for a valid model, 1 for a shape fault, 2 for anything that cannot be read or written.");
  app.set_version_flag("--version", "constshape " CONSTSHAPE_TOOL_VERSION);
  app.require_subcommand(1);

  CLI::App* const check = add_command(app, "check", "Print the summary and the findings, or the fault", request);
  check->add_option("--json", request.json, "Write the result as JSON; with no file, print it")
      ->type_name("[FILE]")
      ->expected(0, 1)
      ->default_str("-");
  check->add_option("--html", request.html, "Write the HTML report; - prints it")->type_name("FILE");

  CLI::App* const importing = add_command(app, "import", "Write the network, its weights and a program", request);
  importing->add_option("--name", request.name, "The namespace of Net, and the program's name (model)")
      ->type_name("NAME");
  importing->add_flag("--embed", request.embed,
                      "Write the weights as constant data in a header, in place of a file to load");
  importing->add_option("-o,--output", request.folder, "The folder to write")->type_name("DIR")->required();

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitCode::valid : ExitCode::refused;
  }
  if (request.model.empty() && request.json != "-" && !request.json.empty())  // As in `check --json MODEL`.
    request.model = std::exchange(request.json, "-");
  if (request.model.empty())
    throw std::invalid_argument("name a model: an ONNX file, a TFLite file or a Caffe prototxt");
  return check->parsed() ? constshape::tool::check(request) : constshape::tool::import_model(request);
}

}  // namespace

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // A write past the size limit then fails, and is cleaned up like any other.
  try {
    return static_cast<int>(run(argc, argv));
  } catch (const std::exception& error) {
    std::cerr << "constshape: " << error.what() << '\n';
    return static_cast<int>(ExitCode::refused);
  }
}
