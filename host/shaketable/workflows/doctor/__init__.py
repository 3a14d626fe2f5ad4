"""Checks a rig's wiring against its rig file, and corrects the file."""

from shaketable.workflows.doctor.examination import Doctor as Doctor
from shaketable.workflows.doctor.findings import RULER as RULER
from shaketable.workflows.doctor.findings import STEPS as STEPS
from shaketable.workflows.doctor.findings import CheckStep as CheckStep
from shaketable.workflows.doctor.findings import Finding as Finding
from shaketable.workflows.doctor.ruler import RulerTravel as RulerTravel
