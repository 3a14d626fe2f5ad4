import typer

from shaketable.cli.app import build_app


def test_help_lists_every_command_once_with_the_everyday_ones_first(cli):
    lines = cli("--help").out.split("Everyday:")[1].splitlines()
    listed = [line.split()[0] for line in lines if line[:2] == "  " and line[2] != " " and "  " in line[2:]]
    assert sorted(listed) == sorted(typer.main.get_command(build_app()).commands)
    assert listed[:3] == ["gui", "run", "calibrate"]
