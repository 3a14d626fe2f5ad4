"""Adds a folder to this user's PATH, or removes it: ``user_path.py add|remove FOLDER``.

The installer's own strings hold 1,024 characters, so it would cut a longer PATH short.
"""

import ntpath
import sys


def edited(path: str, folder: str, add: bool) -> str:
    """``path`` with ``folder`` once at its end, or without it. Every other entry stays as it is."""
    entries = path.split(";") if path else []
    entries = [entry for entry in entries if ntpath.normcase(entry) != ntpath.normcase(folder)]
    if add:
        entries.append(folder)
    return ";".join(entries)


if sys.platform == "win32" and __name__ == "__main__":
    import winreg

    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
        try:
            value, kind = winreg.QueryValueEx(key, "Path")
        except FileNotFoundError:
            value = ""
            kind = winreg.REG_EXPAND_SZ
        winreg.SetValueEx(key, "Path", 0, kind, edited(value, sys.argv[2], sys.argv[1] == "add"))
