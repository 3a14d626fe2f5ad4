"""Readers for earthquake records and sensor logs. They go by content, never by extension."""

from shaketable.records.logs.combine import Logs as Logs
from shaketable.records.logs.combine import read_logs as read_logs
from shaketable.records.record import MissingOption as MissingOption
from shaketable.records.record import Record as Record
from shaketable.records.record import read_record as read_record
