"""Framing and messages of docs/protocol.md. No I/O."""
