#pragma once

// The colours of every picture, in light and in dark.

#include <constshape/report/markup.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace constshape::detail {

struct Colour {
  std::string_view name;
  std::string_view light;
  std::string_view dark;
};

/// A name comes before any that it starts with.
inline constexpr Colour palette[] = {
    {"$paper", "#ffffff", "#14181f"},     {"$panel", "#f5f7fa", "#1c222b"},      {"$rule", "#dde2e9", "#303946"},
    {"$wire", "#8b96a5", "#6f7c8e"},      {"$faint", "#5c6776", "#9aa6b6"},      {"$ink", "#1b2330", "#e4e9f0"},
    {"$blue-tint", "#dfebfc", "#1c3557"}, {"$blue", "#2463c7", "#6ea8fa"},       {"$green-tint", "#d9f2e8", "#173d34"},
    {"$green", "#0e7a5c", "#4cc9a3"},     {"$amber-tint", "#fdefd0", "#45340f"}, {"$amber", "#9a5b00", "#f0b544"},
    {"$red-tint", "#fde3e1", "#4c2124"},  {"$red", "#c22f2a", "#ff8a84"},        {"$violet-tint", "#ece4fb", "#342a55"},
    {"$violet", "#7146c9", "#b79bf7"},
};

/// Fills in the colours. CSS variables would be shorter, but several programs that open SVG ignore them.
inline std::string coloured(std::string rules, bool dark) {
  for (const Colour& colour : palette)
    for (std::size_t at = rules.find(colour.name); at != std::string::npos; at = rules.find(colour.name, at))
      rules.replace(at, colour.name.size(), dark ? colour.dark : colour.light);
  return rules;
}

/// It follows the reader's theme on a screen, and is light on paper.
inline Markup style_sheet(const std::string& rules) {
  return line(tag("style", {},
                  Markup::verbatim(coloured(rules, false) + "@media screen and (prefers-color-scheme:dark){" +
                                   coloured(rules, true) + "}")));
}

/// Pictures are lettered in a fixed-width font, so that the room for a text is known without the font.
inline constexpr std::string_view lettering_rules = R"(
svg text{font:12px ui-monospace,SFMono-Regular,Menlo,Consolas,"DejaVu Sans Mono",monospace;fill:$ink;white-space:pre}
svg .bold{font-weight:700}svg .small{font-size:10px}svg .faint{fill:$faint}svg .alarm{fill:$red}
svg .middle{text-anchor:middle}svg .end{text-anchor:end}
)";

/// The pixels that this many columns of that lettering need.
constexpr int text_width(int columns) { return (columns * 29 + 3) / 4; }

}  // namespace constshape::detail
