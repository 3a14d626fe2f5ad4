"""The formats of strong-motion data centres."""
