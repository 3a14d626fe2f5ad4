"""The keys of a rig file as parameters of messages, with the labels by which the window knows them."""

import re
from collections.abc import Collection, Sequence

from shaketable.core.messages import Message, Parameter, Term

# By a key's last two names, or else its last. Any other key is known by its words, without the unit.
_LABELS = {
    "building.mass_kg": "Floor mass",
    "stiffness_n_per_m": "Stiffness",
    "damping_ratio": "Damping",
    "building.columns": "Stiffness from columns",
    "columns.width_m": "Column width",
    "columns.count": "Columns",
    "stiffness_ratio": "Stiffness left",
    "isolator": "Base isolator",
    "isolator.mass_kg": "Raft mass",
    "damper": "Tuned mass damper",
    "damper.frequency_hz": "Tuned to",
    "steps_per_mm": "Steps per mm",
    "counts_per_g": "Counts per g",
    "floor_g": "Floor acceleration",
}
_UNIT = re.compile(r"_(kg|n_s_per_m|n_per_m|mm_s|mm|ms|m|s|hz|khz|g|n|pa)$")
_QUOTED_OR_KEY = re.compile(r'("[^"]*"|\b[a-z0-9]+(?:[_.][a-z0-9]+)+\b)')


def key_label(key: str) -> str:
    """The window's label for a dotted key, such as "Floor mass" for "building.mass_kg"."""
    names = key.split(".")
    words = _UNIT.sub("", names[-1]).replace("_", " ").capitalize()
    return _LABELS.get(".".join(names[-2:])) or _LABELS.get(names[-1]) or words


def key_term(key: str, section: str = "") -> Parameter:
    """A key as it is written, which stands under the dotted ``section``."""
    label = key_label(f"{section}.{key}")
    return Parameter(key, key, f"“{label}”")


def section_term(section: str) -> Term:
    """A section's heading."""
    return Term(f"[{section}]", f"[{section}]", f"the heading “{section}”")


def with_key_terms(text: str, keys: Collection[str], section: Sequence[str]) -> Message:
    """A validator's words, with each of ``keys`` as a term. What stands in quotes is the user's, and stays."""
    pieces: list[str | Term] = []
    for piece in _QUOTED_OR_KEY.split(text):
        if _QUOTED_OR_KEY.fullmatch(piece) and piece.split(".")[-1] in keys:
            pieces.append(key_term(piece, ".".join(section)))
        else:
            pieces.append(piece)
    return Message(*pieces)
