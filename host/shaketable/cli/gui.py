"""gui: the window."""

from pathlib import Path
from typing import Annotated

import typer

from shaketable.cli.common import PortOption, RigOption


def register(app: typer.Typer) -> None:
    @app.command()
    def gui(
        run: Annotated[Path | None, typer.Argument(metavar="[RUN]", help="A run's folder to open.")] = None,
        rig: RigOption = None,
        port: PortOption = None,
    ) -> None:
        """Open the window. Nothing moves until you press a button in it."""
        from shaketable.ui.app.display import require_display

        if run is not None:
            from shaketable.runs import open_run

            run = open_run(run).folder
        if rig is not None:
            from shaketable.rig import load_rig

            load_rig(rig)
        require_display()

        from shaketable.ui.app.launch import open_window

        raise typer.Exit(open_window(run, rig, port))
