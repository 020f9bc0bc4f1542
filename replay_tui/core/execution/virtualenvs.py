"""Finding a project's virtualenv, and making a stand-in for it that imports a checkout's code.

A stand-in is a small virtualenv that has the user's packages on its path. An installer that runs in
it sees them as outside its environment, so it never changes them.
"""

import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from replay_tui.core.base.errors import InputError
from replay_tui.core.execution.probing import output_lines
from replay_tui.core.execution.relocation import relocate
from replay_tui.core.execution.settings import SETTINGS_FILE

_SITE_PACKAGES = "lib/*/site-packages"
# The files by which pip, setuptools, Hatch, PDM and Poetry make an install editable.
_IMPORT_HOOKS = ("*.pth", "*.egg-link", "_*editable*.py")
# Python reads .pth files in the order of their names, and the others may import these packages.
_PATH_FILE = "!users-packages.pth"


def is_virtualenv(folder: Path) -> bool:
    try:
        return (folder / "pyvenv.cfg").is_file() and (folder / "bin").is_dir()
    except PermissionError:
        return False


def virtualenv_to_activate(root: Path, inside: Sequence[Path], named: str | None) -> Path | None:
    """Choose the project's virtualenv. `inside` are those in its repository."""
    if named is None:
        return next(filter(is_virtualenv, _candidates(root, inside)), None)
    folder = Path(os.path.normpath(root / re.sub("^~(?=/)", lambda _: str(Path.home()), named)))
    if not is_virtualenv(folder):
        raise InputError(f"{SETTINGS_FILE} names {named} as the virtualenv, but it is not one.")
    return folder


def _candidates(root: Path, inside: Sequence[Path]) -> Iterator[Path]:
    """List folders, the likeliest first. One that is activated may be another project's."""
    python = shutil.which("python3")
    activated = [Path(os.environ["VIRTUAL_ENV"])] if os.environ.get("VIRTUAL_ENV") else []
    activated += [Path(python).absolute().parent.parent] if python else []
    yield from (folder for folder in inside if folder.resolve() in map(Path.resolve, activated))
    if for_uv := os.environ.get("UV_PROJECT_ENVIRONMENT"):
        yield root / for_uv
    for folder in (root, *root.parents):
        beside = (each for each in inside if each.parent == folder)
        yield from sorted(beside, key=lambda each: (each.name not in (".venv", "venv"), each.name))
    if _uses_poetry(root) and (of_poetry := output_lines(root, "poetry", "env", "info", "--path")):
        yield Path(of_poetry[-1])
    if len(inside) == 1:
        yield inside[0]
    yield from activated


def _uses_poetry(root: Path) -> bool:
    manifest = root / "pyproject.toml"
    is_declared = manifest.is_file() and b"[tool.poetry" in manifest.read_bytes()
    return is_declared or (root / "poetry.lock").is_file()


def import_path(folder: Path) -> list[str]:
    """Ask the Python that would run in a folder where it imports from."""
    return output_lines(folder, "python3", "-B", "-c", "import sys; print(*sys.path, sep='\\n')")


def make_stand_in(original: Path, stand_in: Path, places: Mapping[Path, Path]) -> None:
    """Make a stand-in for a virtualenv. `places` maps the user's folders to their copies."""
    (stand_in / "bin").mkdir(parents=True)
    (stand_in / ".gitignore").write_text("*\n")
    shutil.copyfile(original / "pyvenv.cfg", stand_in / "pyvenv.cfg")
    for program in (original / "bin").iterdir():
        if _is_script(program):
            _copy_relocated(program, stand_in / "bin", places)
        elif program.is_symlink():
            (stand_in / "bin" / program.name).symlink_to(program.readlink())
        elif program.is_file():
            shutil.copy(program, stand_in / "bin")
    if (original / "lib64").is_symlink():
        (stand_in / "lib64").symlink_to("lib")
    for packages in original.glob(_SITE_PACKAGES):
        own = stand_in / packages.relative_to(original)
        own.mkdir(parents=True)
        (own / _PATH_FILE).write_bytes(os.fsencode(packages) + b"\n")
        # What a hook names in the virtualenv itself, such as a cloned dependency, stays there.
        sources = {**places, original: original, original.resolve(): original.resolve()}
        for hook in (file for pattern in _IMPORT_HOOKS for file in packages.glob(pattern)):
            _copy_relocated(hook, own, sources)


def _is_script(program: Path) -> bool:
    if program.is_symlink() or not program.is_file():
        return False
    with program.open("rb") as file:
        return file.read(2) == b"#!" or program.name.lower().startswith("activate")


def _copy_relocated(file: Path, folder: Path, places: Mapping[Path, Path]) -> None:
    copy = folder / file.name
    copy.write_bytes(os.fsencode(relocate(os.fsdecode(file.read_bytes()), places)))
    shutil.copymode(file, copy)
