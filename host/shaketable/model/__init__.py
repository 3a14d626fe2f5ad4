"""The interface of a model, and the one runner that steps it."""
