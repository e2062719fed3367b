#!/usr/bin/env python3
"""Prints include/constshape/report/unicode_widths.hpp, from the Unicode version that this Python has."""

import textwrap
import unicodedata

SOFT_HYPHEN = 0xAD
HANGUL_VOWELS_AND_FINALS = {*range(0x1160, 0x1200), *range(0xD7B0, 0xD800)}


def width(code: int) -> int:
    if code in HANGUL_VOWELS_AND_FINALS:
        return 0
    if unicodedata.category(chr(code)) in ("Mn", "Me", "Cf") and code != SOFT_HYPHEN:
        return 0
    return 2 if unicodedata.east_asian_width(chr(code)) in "WF" else 1


def bounds(wanted: int) -> str:
    """An unassigned code joins the run before it, which keeps the list short."""
    found: list[int] = []
    for code in range(0x110000):
        if unicodedata.category(chr(code)) != "Cn" and (width(code) == wanted) != (len(found) % 2 == 1):
            found.append(code)
    return textwrap.fill(", ".join(f"0x{code:X}" for code in found), 120, initial_indent="  ", subsequent_indent="  ")


print(f"""#pragma once

// Made by tools/unicode_widths.py from Unicode {unicodedata.unidata_version}.
// Each list gives the first code of a run, then the first code after it, and so on.

namespace constshape::detail {{

// clang-format off
inline constexpr char32_t zero_width_runs[] = {{
{bounds(0)}}};

inline constexpr char32_t double_width_runs[] = {{
{bounds(2)}}};
// clang-format on

}}  // namespace constshape::detail""")
