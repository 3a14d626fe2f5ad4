"""The parameters and actions that messages of several packages refer to. A term with one user stands beside it."""

from shaketable.core.messages import Parameter, Term, option

RIG = Parameter("rig", "--rig", "the “Building” view")
PORT = option("port", "--port", "Port")
SENSOR_PORT = option("sensor_port", "--sensor-port", "Second port")
PHONES = option("phones", "--phone", "Phones")
CENTRED = option("centred", "--centred", "This is the centre")
OUT = option("out", "--out", "Keep new runs in")
FIT = option("fit=True", "--fit", "Fit to the table")
PGA = option("pga_g", "--pga", "Peak")
TIME_SCALE = option("time_scale", "--time-scale", "Time scale")
HIGHPASS = option("highpass_hz", "--highpass", "High-pass")
UNIT = option("unit", "--unit", "Unit")
TIME_STEP = option("dt_s", "--dt", "Time step")
LEVELS = option("levels", "--levels", "Levels")
SENSOR_RANGE = Parameter("range_g", "range_g", "range")

# Each action fits after "use" or "with".
SHAKE = Term("shaketable.shake", "`shaketable run`", "“Shake”")
HYBRID = Term("shaketable.hybrid", "`shaketable hybrid`", "“Hybrid” under Shake")
LISTEN = Term("shaketable.listen", "`shaketable listen`", "“Listen” under Shake")
IMPORT = Term("shaketable.import_logs", "`shaketable import`", "“Import” under Runs")
CALIBRATE = Term("shaketable.calibrate", "`shaketable calibrate`", "“Calibrate”")
TUNE = Term("shaketable.tune", "`shaketable tune`", "“Tune”")
WIRING_CHECK = Term("`shaketable doctor`", "`shaketable doctor`", "the wiring check under Connect")
FLASH = Term("`shaketable flash`", "`shaketable flash`", "“Write the firmware” under Connect")
LIST_PORTS = Term("`shaketable ports`", "`shaketable ports`", "the list under Connect")

REPLACE_FILE = Term("give overwrite=True to replace it", "add --force to replace it", "move that file")
