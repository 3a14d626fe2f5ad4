"""verify: the numerical checks."""

import typer

from shaketable.cli.common import JsonOption, print_json, print_table, say


def verify(as_json: JsonOption = False) -> None:
    """Check the solver against closed forms and independent methods, and print each error beside its limit."""
    from shaketable.present.values import ResultTable
    from shearframe.verify import run_checks

    checks = list(run_checks())
    failed = sum(not check.passed for check in checks)
    if as_json:
        print_json({"passed": not failed, "checks": [vars(check) | {"passed": check.passed} for check in checks]})
    else:
        rows = [(c.name, f"{c.error:.1e}", f"{c.limit:.0e}", "ok" if c.passed else "FAILED") for c in checks]
        print_table(ResultTable(("Check", "Error", "Limit", ""), rows))
        say(f"{failed} of {len(checks)} checks failed." if failed else f"All {len(checks)} checks passed.")
    if failed:
        raise typer.Exit(1)


def register(app: typer.Typer) -> None:
    app.command()(verify)
