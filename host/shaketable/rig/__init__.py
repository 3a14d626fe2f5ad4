"""The validated description of a rig."""

from shaketable.core.levels import TABLE as TABLE
from shaketable.rig.description import Rig as Rig
from shaketable.rig.sensors import Channel as Channel
from shaketable.rig.store import DEFAULT_RIG as DEFAULT_RIG
from shaketable.rig.store import NO_MODEL as NO_MODEL
from shaketable.rig.store import RigLike as RigLike
from shaketable.rig.store import load_rig as load_rig
from shaketable.rig.store import save_rig as save_rig
from shaketable.rig.store import shipped_rigs as shipped_rigs
