#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <string>
#include <vector>

namespace constshape {

/// One layer of a `Comparison`.
struct LayerComparison {
  std::string name;      ///< The layer's.
  double error = 0;      ///< The largest difference over the source's largest magnitude. Infinite if the shapes differ.
  bool matches = false;  ///< Whether the error is within the tolerance.
  std::string note{};    ///< A remark for the reader, or empty.
};

/// A network's activations beside those of the framework that trained it.
// The functions that return it are [[nodiscard]]. If it were itself, nvcc would warn of an assignment to it.
struct Comparison {
  std::string problem{};                  ///< Why nothing could be compared; else empty.
  std::vector<LayerComparison> layers{};  ///< Those that were saved, in order.
  std::string first_difference{};         ///< The name of the first layer that differs; else empty.
  std::vector<std::string> hints{};       ///< Changes that would have made it match.
  std::vector<std::string> unused{};      ///< Saved tensors that are not those of a layer.

  bool ok() const { return problem.empty() && first_difference.empty(); }  ///< Whether every layer matches.
  explicit operator bool() const { return ok(); }

  /// A table of the errors, and the verdict.
  std::string text() const {
    if (!problem.empty()) return problem + "\n";
    std::size_t width = 5;
    for (const LayerComparison& layer : layers) width = std::max(width, layer.name.size());
    const auto cell = [&](const std::string& name) { return name + std::string(width + 2 - name.size(), ' '); };
    std::string table = cell("layer") + "error\n";
    for (const LayerComparison& layer : layers) {
      char error[32];
      (void)std::snprintf(error, sizeof error, "%-9.1e", layer.error);
      table += cell(layer.name) + error + (layer.matches ? "ok" : "DIFFERS") +
               (layer.note.empty() ? "" : ", " + layer.note) + "\n";
    }
    if (!unused.empty()) table += "Saved tensors that belong to no layer: " + std::to_string(unused.size()) + ".\n";
    if (ok()) return table + "Every saved layer matches.\n";
    table += "The first layer that differs is " + first_difference + ".\n";
    for (const std::string& hint : hints) table += "It would match with " + hint + ".\n";
    return table;
  }
};

}  // namespace constshape
