"""Builds the Windows installer from this tree, on Debian. See docs/developing.md."""

import argparse
import io
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from importlib.metadata import distributions
from pathlib import Path

from PIL import ImageQt
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

import shaketable

ROOT = Path(__file__).resolve().parents[1]
HERE = ROOT / "installer"
PYTHON_VERSION = "3.13"
SITE_PACKAGES = "Lib/site-packages"
WINDOWS_ONLY = ("colorama", "tzdata")  # pip reads requirements' markers as those of the system that it runs on
TOOLS = {"micromamba": "see mamba.readthedocs.io", "makensis": "sudo apt install nsis"}
# pyqtgraph imports the OpenGL modules, though it draws without them. Test lets the installed window be tested.
QT_MODULES = ("Core", "Gui", "Widgets", "Svg", "OpenGL", "OpenGLWidgets", "Test")
QT_PLUGINS = ("iconengines", "imageformats", "platforms", "styles")


def run(*command: str | Path) -> None:
    subprocess.run([str(word) for word in command], check=True)


def create_python(folder: Path, platform: str | None = None) -> None:
    """CPython from conda-forge, for this system unless another is named."""
    options = ["--platform", platform] if platform else []
    channel = ["--override-channels", "-c", "conda-forge"]
    run("micromamba", "create", "-q", "-y", "-p", folder, *options, *channel, f"python={PYTHON_VERSION}")


def install_wheels(target: str | Path, *requirements: str | Path) -> None:
    """The pinned Windows wheels of ``requirements``, unpacked into ``target``."""
    system = ["--platform", "win_amd64", "--python-version", PYTHON_VERSION, "--only-binary=:all:"]
    options = ["--quiet", "--no-compile", "--no-warn-conflicts", "-c", str(ROOT / "constraints.txt")]
    run(sys.executable, "-m", "pip", "install", "--target", target, *system, *options, *requirements, *WINDOWS_ONLY)


def write_command(bundle: Path) -> None:
    """shaketable.exe, as pip makes commands: a launcher, the interpreter to start, and a zipped script.

    A .cmd file would ask "Terminate batch job?" after each Ctrl-C.
    """
    launcher = bundle / SITE_PACKAGES / "pip/_vendor/distlib/t64.exe"
    script = io.BytesIO()
    with zipfile.ZipFile(script, "w") as archive:
        archive.write(ROOT / "host/shaketable/__main__.py", "__main__.py")
    interpreter = b"#!<launcher_dir>\\..\\python.exe -I\r\n"  # with quotes, the launcher would drop the -I
    (bundle / "command").mkdir()
    (bundle / "command/shaketable.exe").write_bytes(launcher.read_bytes() + interpreter + script.getvalue())


def write_icon(path: Path) -> None:
    reader = QImageReader(str(ROOT / "host/shaketable/ui/widgets/icons/window.svg"))
    reader.setScaledSize(QSize(256, 256))
    ImageQt.fromqimage(reader.read()).save(path)


def licence_preface(site_packages: Path) -> str:
    """The top of the licence page. Qt's version is read from its library, since PySide6's own may differ."""
    (pyside,) = distributions(name="PySide6_Essentials", path=[str(site_packages)])
    stated = re.search(rb"Qt ((\d+\.\d+)\.\d+) \(", (site_packages / "PySide6/Qt6Core.dll").read_bytes())
    if stated is None:
        sys.exit("Qt6Core.dll does not state its version, so the licence page cannot name its source.")
    qt, qt_series = (part.decode() for part in stated.groups())
    (opencv,) = distributions(name="opencv_python_headless", path=[str(site_packages)])
    template = (HERE / "licences.txt").read_text(encoding="utf-8")
    return template.format(qt=qt, qt_series=qt_series, pyside=pyside.version, opencv=opencv.version.rpartition(".")[0])


def check_ffmpeg(site_packages: Path) -> None:
    """Films need OpenCV's FFmpeg, which has to be a build under the LGPL. A library of it states its own licence."""
    libraries = site_packages.glob("cv2/opencv_videoio_ffmpeg*.dll")
    stated = {name for path in libraries for name in re.findall(rb"lib\w+ license: (\w+)", path.read_bytes())}
    if stated != {b"LGPL"}:
        sys.exit("OpenCV's FFmpeg is missing from the bundle, or is not under the LGPL.")


def gather_licences(bundle: Path) -> None:
    """A folder of licence texts for each bundled package, and a list of them."""
    folder = bundle / "licences"
    rows = []
    for record in sorted(bundle.glob("conda-meta/*.json")):
        package = json.loads(record.read_bytes())
        rows.append(f"{package['name']} {package['version']}: {package['license']}")
        texts = Path(package["extracted_package_dir"], "info/licenses")
        if texts.is_dir():
            shutil.copytree(texts, folder / package["name"])
    for wheel in distributions(path=[str(bundle / SITE_PACKAGES)]):
        stated = wheel.metadata["License-Expression"] or wheel.metadata["License"] or "see its folder"
        rows.append(f"{wheel.name} {wheel.version}: {stated.splitlines()[0]}")
        (folder / wheel.name).mkdir(parents=True, exist_ok=True)
        for file in wheel.files or ():
            wanted = file.name.upper().startswith(("LICEN", "COPYING", "NOTICE", "METADATA"))
            if wanted and (text := Path(file.locate())).is_file():
                shutil.copy(text, folder / wheel.name / "-".join(file.parts[1:]))
    for name in ("LGPL-3", "GPL-3"):  # Qt's wheels name these without holding them
        shutil.copy(Path("/usr/share/common-licenses", name), folder / "PySide6_Essentials" / f"{name}.txt")
    shutil.copy("/usr/share/doc/nsis-common/copyright", folder / "nsis.txt")
    preface = licence_preface(bundle / SITE_PACKAGES)
    listing = "\n".join([preface, *sorted(set(rows), key=str.lower), ""])
    (folder / "README.txt").write_text(listing, encoding="utf-8", newline="\r\n")


def trim(bundle: Path) -> None:
    """Remove what shaketable never loads: debug symbols, headers, tests, Tk, pip, and most of Qt."""
    unused = [
        *("bin", "conda-meta", "etc", "include", "libs", "Scripts", "share", "Tools"),
        *("Library/include", "Library/lib", "Library/share", "Library/bin/*.exe", "Library/bin/t[ck]*.dll"),
        *("Lib/test", "Lib/idlelib", "Lib/tkinter", "Lib/turtledemo", "Lib/ensurepip", "DLLs/_t[ek]*.pyd"),
        *("**/*.pdb", "**/*.pyi", "**/*.lib", "**/__pycache__"),
        *(f"{SITE_PACKAGES}/{name}" for name in ("bin", "share", "pip", "pip-*", "**/tests", "*/direct_url.json")),
        *(f"{SITE_PACKAGES}/{name}" for name in ("PySide6/*.exe", "PySide6/opengl32sw.dll", "pyqtgraph/examples")),
    ]
    doomed = [path for pattern in unused for path in bundle.glob(pattern)]
    qt = bundle / SITE_PACKAGES / "PySide6"
    kept = {f"{prefix}{module}" for prefix in ("Qt", "Qt6") for module in QT_MODULES}
    doomed += [path for path in qt.glob("Qt*") if path.stem not in kept]
    doomed += [path for path in qt.iterdir() if path.is_dir() and path.name not in ("plugins", "support")]
    doomed += [path for path in qt.glob("plugins/*") if path.name not in QT_PLUGINS]
    for path in doomed:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def precompile(bundle: Path, scratch: Path) -> None:
    """Bytecode is the same on every system. It is not tied to file times, which installing changes."""
    create_python(scratch / "compiler")
    options = ["-q", "-j", "0", "--invalidation-mode", "unchecked-hash", "-s", str(bundle)]
    run(scratch / "compiler/bin/python", "-W", "ignore", "-m", "compileall", *options, bundle / "Lib")


def assemble(bundle: Path, scratch: Path) -> None:
    """Fill ``bundle`` with everything that gets installed."""
    create_python(bundle, "win-64")
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", scratch, ROOT)
    install_wheels(bundle / SITE_PACKAGES, *scratch.glob("*.whl"))
    write_command(bundle)
    write_icon(bundle / "shaketable.ico")
    shutil.copy(HERE / "user_path.py", bundle)
    gather_licences(bundle)
    trim(bundle)
    check_ffmpeg(bundle / SITE_PACKAGES)
    precompile(bundle, scratch)


def write_removal_list(bundle: Path, path: Path) -> None:
    """The uninstaller removes what was installed by name, and so nothing that a user has put beside it."""
    entries = sorted(bundle.iterdir())
    lines = [f'{"RMDir /r" if entry.is_dir() else "Delete"} "$INSTDIR\\{entry.name}"' for entry in entries]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def pack(bundle: Path, scratch: Path, installer: Path, quick: bool) -> None:
    write_removal_list(bundle, scratch / "remove.nsh")
    definitions = {
        "VERSION": shaketable.__version__,
        "BUNDLE": bundle,
        "REMOVAL_LIST": scratch / "remove.nsh",
        "SIZE_KB": sum(path.stat().st_size for path in bundle.rglob("*")) // 1024,
        "COMPRESSOR": "zlib" if quick else "lzma",
        "OUTPUT": installer,
    }
    run("makensis", "-V2", *(f"-D{name}={value}" for name, value in definitions.items()), HERE / "shaketable.nsi")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / f"dist/shaketable-{shaketable.__version__}-setup.exe")
    parser.add_argument("--quick", action="store_true", help="compress less, for a trial")
    arguments = parser.parse_args()
    for tool, remedy in TOOLS.items():
        if shutil.which(tool) is None:
            sys.exit(f"Building the installer needs {tool}: {remedy}.")
    installer = arguments.out.absolute()
    installer.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        assemble(scratch / "bundle", scratch)
        pack(scratch / "bundle", scratch, installer, arguments.quick)
    print(f"Built {os.path.relpath(installer)}, {installer.stat().st_size / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
