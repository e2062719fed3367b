"""Reads a page as the steps that it asks of its reader."""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]


class Block(NamedTuple):
    language: str
    code: str
    lead: str  # The prose since the block before.

    def path_after(self, words):
        found = re.search(words + r"\s`(\S+)`:\s*\Z", self.lead)
        return found and found[1]

    @property
    def saved_as(self):
        return self.path_after(r"Save\s\w+\sas")

    @property
    def added_to(self):
        return self.path_after(r"Add\sthis\sline\sto")


def blocks_of(text):
    found = re.findall(r"(.*?)^```(\S+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    return [Block(language, code, lead) for lead, language, code in found]
