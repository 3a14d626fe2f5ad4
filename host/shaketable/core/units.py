"""Constants shared by every layer. No imports, so that the command line starts quickly."""

G_M_S2 = 9.80665
TICK_HZ = 200  # setpoints and samples of our firmware

ACCELERATION_UNITS = {"g": G_M_S2, "m/s2": 1.0, "cm/s2": 0.01, "mm/s2": 0.001}

DISCLAIMER = "An educational model of generic buildings. It must not be used to judge a real one."

# The columns that tell when a line from a user's sketch was sampled, each with its unit in seconds.
TIME_COLUMNS = {"time_s": 1.0, "time_ms": 1e-3, "time_us": 1e-6}
COUNTER = "count"
CLOCK_COLUMNS = (*TIME_COLUMNS, COUNTER)
