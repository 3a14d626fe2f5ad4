"""The keys of the rig file that the link's and the bench's messages refer to."""

from shaketable.core.messages import Term, rig_key

STEPS_PER_MM = rig_key("table", "steps_per_mm", "Steps per mm")
STROKE = rig_key("table", "stroke_mm", "Stroke")
SWITCHES = rig_key("table", "switches", "Limit switches")
STOP_SENSE = rig_key("table", "stop_sense", "Emergency stop")
REVERSE = rig_key("table", "reverse", "Reverse the motor")
STEP_RATE = Term("step_rate_hz under [table]", "step_rate_hz under [table]", "the step rate in the rig file")
TABLE_LIMITS = Term("the limits under [table]", "the limits under [table]", "the table's limits")
I2C_RATE = Term("i2c_khz under [sensors]", "i2c_khz under [sensors]", "the I2C rate in the rig file")
SKETCH_BAUD = Term("baud under [sensors]", "baud under [sensors]", "the baud rate in the rig file")
SKETCH_COLUMNS = Term("sensors.columns", "sensors.columns", "the sketch's columns")
TEXT_SENSORS = Term('kind = "text" under [sensors]', 'kind = "text" under [sensors]', "a rig with text sensors")
