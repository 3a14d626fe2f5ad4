"""Starting a second Python that works for this one."""

import os
import subprocess
import sys


def spawn_python(module: str) -> "subprocess.Popen[bytes]":
    """Run ``main()`` of ``module`` in a child that sees the same packages, with pipes for its input and output.

    It is a fresh interpreter, not multiprocessing, which would run a user's unguarded script a second time.
    It stands apart from the terminal's process group, so Ctrl-C does not reach it.
    """
    boot = f"import sys; sys.path[:] = sys.argv[1:]; from {module} import main; main()"
    # Without these the child would obey a stray PYTHONHOME that this process was told to ignore.
    isolation = {"-I": sys.flags.isolated, "-E": sys.flags.ignore_environment, "-s": sys.flags.no_user_site}
    options = [option for option, given in isolation.items() if given]
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    return subprocess.Popen(
        [sys.executable, *options, "-c", boot, *map(str, sys.path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        start_new_session=sys.platform != "win32",
        creationflags=flags,
    )
