"""Ports, and the conversation with a device. The only importer of pyserial."""
