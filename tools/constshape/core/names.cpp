#include "core/names.hpp"

#include <constshape/diagnostics/utf8.hpp>
#include <constshape/graph/name.hpp>

#include <algorithm>
#include <cstddef>

namespace constshape::tool {

std::string storable(std::string_view name, std::size_t ending) {
  const std::size_t most = Name::max_size - ending - 15;  // The rest is for a last character and a number.
  std::string kept;
  while (!name.empty() && kept.size() < most) {
    const auto character = detail::first_utf8_character(name);
    const bool sound = character && character->code != 0;
    kept += sound ? name.substr(0, character->size) : "_";
    name.remove_prefix(sound ? character->size : 1);
  }
  return kept;
}

std::string UniqueNames::claim(const std::string& wanted) {
  const auto [entry, is_new] = uses_.try_emplace(wanted, 1);
  if (is_new) return wanted;
  std::string name;
  do name = wanted + "_" + std::to_string(++entry->second);
  while (!uses_.try_emplace(name, 1).second);
  return name;
}

std::string UniqueNames::claim(const std::string& wanted, const std::vector<std::string>& endings) {
  std::string name = claim(wanted);
  while (std::ranges::any_of(endings, [&](const std::string& ending) { return uses_.contains(name + ending); }))
    name = claim(wanted);
  for (const std::string& ending : endings) uses_.emplace(name + ending, 1);
  return name;
}

}  // namespace constshape::tool
