"""Ground motions: making them, conditioning them for a table, and checking them against a rig's limits."""

from shaketable.motion.base import Motion as Motion
from shaketable.motion.check import LimitCheck as LimitCheck
from shaketable.motion.fit import REST_AFTER_S as REST_AFTER_S
from shaketable.motion.fit import REST_BEFORE_S as REST_BEFORE_S
from shaketable.motion.kinds import KINDS as KINDS
from shaketable.motion.kinds import RECORD as RECORD
from shaketable.motion.kinds import TUNED as TUNED
from shaketable.motion.kinds import Kind as Kind
from shaketable.motion.kinds import MotionOption as MotionOption
from shaketable.motion.kinds import kind_of as kind_of
from shaketable.motion.limits import Usage as Usage
from shaketable.motion.make import make_motion as make_motion
from shaketable.motion.make import plain_name as plain_name
from shaketable.motion.plan import Plan as Plan
from shaketable.motion.plan import plan_from_arrays as plan_from_arrays
from shaketable.motion.plan import plan_motion as plan_motion
from shaketable.motion.plan import still_plan as still_plan
from shaketable.motion.writers import write_motion as write_motion
