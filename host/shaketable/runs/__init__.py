"""The run folder: a manifest, raw samples, and the motion that was played. See docs/files.md."""

from shaketable.runs.manifest import Manifest as Manifest
from shaketable.runs.manifest import RecordedChannel as RecordedChannel
from shaketable.runs.run import Run as Run
from shaketable.runs.run import RunLike as RunLike
from shaketable.runs.run import RunsLike as RunsLike
from shaketable.runs.run import each_run as each_run
from shaketable.runs.run import open_run as open_run
from shaketable.runs.run import run_or_folder as run_or_folder
from shaketable.runs.writer import RunWriter as RunWriter
from shaketable.runs.writer import claim_folder as claim_folder
from shaketable.runs.writer import store_run as store_run
