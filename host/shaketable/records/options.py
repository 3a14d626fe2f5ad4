"""The options that only the readers' messages refer to."""

from shaketable.core.messages import option

AXIS = option("axis", "--axis", "Axis")
CHANNEL = option("channel", "--channel", "Channel")
COLUMNS = option("columns", "--columns", "Columns")
SAME_CLOCK = option("same_clock=True", "--same-clock", "The files share one clock")
