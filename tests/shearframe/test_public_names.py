import re
from pathlib import Path

import shearframe

NOT_CALLABLE = ("PENDULUM_CASES", "identify")


def test_the_public_names_are_those_of_the_manual():
    """A name may be added to both, but never leave."""
    page = (Path(__file__).parents[2] / "docs" / "commands.md").read_text(encoding="utf-8")
    named = set(re.findall(r"`(\w+)`", page.split("| Name | Is, or returns |")[1]))
    offered = {name for name in named if callable(getattr(shearframe, name, None)) or name in NOT_CALLABLE}
    assert offered == set(shearframe.__all__) and len(offered) >= 26
