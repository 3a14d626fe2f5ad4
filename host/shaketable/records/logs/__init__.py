"""LoggedSensor logs, brought on to one clock."""
