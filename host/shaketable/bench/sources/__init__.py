"""Where a run's samples come from.

A source is one module here, whose ``SOURCE`` is a `base.Source`, and one entry in `rig.sensors.SOURCES`, which states
its clock, its quantity and what it can notice. Nothing else in the program asks which source is in use.
"""
