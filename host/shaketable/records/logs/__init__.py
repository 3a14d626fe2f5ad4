"""Sensor logs, brought on to one clock."""
