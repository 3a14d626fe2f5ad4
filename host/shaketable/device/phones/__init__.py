"""Phones that run phyphox with remote access: its requests, a phone's clock, and the thread that keeps its samples."""
