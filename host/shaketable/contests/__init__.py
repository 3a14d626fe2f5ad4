"""Pupils' own towers under a ladder of rising quakes. See docs/lessons.md."""

from shaketable.contests.description import ContestRules as ContestRules
from shaketable.contests.description import SimulatedTower as SimulatedTower
from shaketable.contests.description import Team as Team
from shaketable.contests.description import load_rules as load_rules
from shaketable.contests.description import save_rules as save_rules
from shaketable.contests.folder import Contest as Contest
from shaketable.contests.ladder import Ladder as Ladder
from shaketable.contests.ladder import make_ladder as make_ladder
from shaketable.contests.record import Attempt as Attempt
from shaketable.contests.record import Standing as Standing
from shaketable.contests.shaking import shake_next as shake_next
