"""Sensor logs, brought onto one clock."""
