#include "readers/onnx/call.hpp"

#include <algorithm>

#include "core/spelling.hpp"

namespace constshape::tool::onnx {

const Attribute* Call::find(std::string_view key) {
  const auto found = std::ranges::find(node.attributes, key, &Attribute::name);
  if (found == node.attributes.end()) return nullptr;
  if (std::ranges::count(node.attributes, key, &Attribute::name) > 1)
    throw Refusal("it has the attribute " + quote(key) + " twice");
  read_attributes_.insert(found->name);
  return &*found;
}

bool Call::flag(std::string_view key, bool otherwise) {
  const std::int64_t value = integer(key, otherwise ? 1 : 0);
  if (value != 0 && value != 1) throw Refusal(std::string(key) + " is " + std::to_string(value) + ", not 0 or 1");
  return value == 1;
}

std::size_t Call::choice(std::string_view key, std::initializer_list<std::string_view> supported) {
  const std::string text = attribute<std::string>(key).value_or("");
  if (text.empty()) return 0;
  const auto* found = std::ranges::find(supported, text);
  if (found == supported.end())
    throw Refusal(std::string(key) + " is " + quote(text) + ", and can be " +
                  joined({supported.begin(), supported.end()}));
  return static_cast<std::size_t>(found - supported.begin());
}

std::optional<Extents> Call::list(std::string_view key, std::size_t index) {
  return has(index) ? integers(index, key) : attribute<Extents>(key);
}

void Call::ignore(std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) find(key);
}

void Call::check_complete() const {
  for (const Attribute& given : node.attributes)
    if (!read_attributes_.contains(given.name))
      throw Refusal("its attribute " + quote(given.name) + " is not known here");
  for (std::size_t i = 0; i < input_count(); ++i)
    if (has(i) && !has_read(i)) throw Refusal("its input " + std::to_string(i) + " is not known here");
}

}  // namespace constshape::tool::onnx
