"""The command line. One file per command group, which reads options, calls a workflow and prints its result."""

from shaketable.cli.app import main as main
