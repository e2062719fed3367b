#include "ir/input_shapes.hpp"

#include <algorithm>
#include <charconv>

#include "core/refusal.hpp"
#include "core/spelling.hpp"

namespace constshape::tool {
namespace {

/// People also write 1,3,224,224, [1, 3, 224, 224] and 1×3×224×224.
std::optional<Extents> parse_extents(std::string text) {
  for (std::size_t at = 0; (at = text.find("×")) != std::string::npos;) text.replace(at, std::string("×").size(), "x");
  const std::size_t first = text.find_first_not_of(" [(");
  if (first == std::string::npos) return std::nullopt;
  const char* next = text.data() + first;
  const char* const end = text.data() + text.find_last_not_of(" ])") + 1;
  const auto skip_spaces = [&] { next = std::find_if(next, end, [](char c) { return c != ' '; }); };
  for (Extents extents; next < end; skip_spaces()) {
    const auto [after, error] = std::from_chars(next, end, extents.emplace_back());
    if (error != std::errc{} || extents.back() < 1) break;
    if (after == end) return extents;
    next = after;
    skip_spaces();
    if (std::string_view("xX,").find(*next++) == std::string_view::npos) break;
  }
  return std::nullopt;
}

/// "?x3x?x?"
std::string with_unknowns(const Extents& extents) {
  std::vector<std::string> parts;
  for (const std::int64_t extent : extents) parts.push_back(extent == dynamic ? "?" : std::to_string(extent));
  return parts.empty() ? "a scalar" : joined(parts, "x");
}

}  // namespace

InputShapes::InputShapes(const std::vector<std::string>& arguments) {
  for (const std::string& text : arguments) {
    const std::size_t equals = text.rfind('=');
    const std::optional<Extents> extents = parse_extents(text.substr(equals + 1));
    if (!extents)
      throw Refusal("--input-shape " + quote(text) +
                    " is not a shape. Write extents of at least 1, as in 1x3x224x224 or NAME=1x3x224x224");
    left_.push_back(
        {equals == std::string::npos ? std::nullopt : std::optional(text.substr(0, equals)), *extents, text});
  }
}

Extents InputShapes::take(std::string_view name, const std::optional<Extents>& declared, std::int64_t likely) {
  inputs_.push_back(quote(name));
  const std::string input = "the input " + quote(name);
  if (declared && std::ssize(*declared) > max_rank)
    throw Refusal(input + " has " + std::to_string(declared->size()) + " axes, and a tensor can have " +
                  std::to_string(max_rank));
  auto given = std::ranges::find(left_, std::optional<std::string>(name), &Given::name);
  if (given == left_.end()) given = std::ranges::find(left_, std::optional<std::string>(), &Given::name);
  if (given != left_.end()) {
    Given taken = std::move(*given);
    left_.erase(given);
    if (declared && declared->size() != taken.extents.size())
      throw Refusal("--input-shape " + quote(taken.text) + " has " + std::to_string(taken.extents.size()) +
                    " axes, and " + input + " has " + std::to_string(declared->size()) + ": it is " +
                    with_unknowns(*declared));
    if (declared && *declared != taken.extents && reminder_.empty())
      reminder_ = " The model declares " + input + " as " + with_unknowns(*declared) + ".";
    return taken.extents;
  }

  const std::string advice = ". Give its extents in the model's own order, as in --input-shape " +
                             (inputs_.size() > 1 || !left_.empty() ? shown_name(name) + "=" : "");
  if (!declared) throw Refusal(input + " has no shape" + advice + "1x3x224x224");
  Extents extents = *declared;
  if (extents.size() > 1 && extents[0] == dynamic) extents[0] = 1;
  if (std::ranges::count(extents, dynamic) == 0) return extents;
  std::ranges::replace(extents, dynamic, likely);
  throw Refusal(input + " has a dynamic size: it is " + with_unknowns(*declared) + advice + with_unknowns(extents));
}

void InputShapes::finish() const {
  if (left_.empty()) return;
  throw Refusal("--input-shape " + quote(left_[0].text) + " matches no input that is still without a shape. The " +
                (inputs_.size() == 1 ? "only input is " : "inputs are ") + joined(inputs_));
}

}  // namespace constshape::tool
