"""notices.py BUILD OUT TARGET...: writes to OUT the licences of all that the targets hold of other packages.

Nothing is listed by hand. Ninja says which headers and static libraries went into the targets, and standard
input names the shared libraries that are copied. Each file is traced to the package that installed it.
"""

import functools
import json
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import Distribution
from pathlib import Path
from typing import Any

# Conda's GCC packages name these without their texts, which other packages of the environment have.
_STANDARD_TEXTS = {
    "GPL-3.0": r"\s*GNU GENERAL PUBLIC LICENSE\s+Version 3",
    "GCC-exception-3.1": r"\s*GCC RUNTIME LIBRARY EXCEPTION\s+Version 3\.1",
}
_LICENCE_NAME = re.compile(r"(licen[cs]e|copying|eula|notice)\b.*", re.IGNORECASE)
_INTRODUCTION = """\
# Other people's code in this tree

lanewarp's own licence is ../LICENSE. The programs also hold the packages below, each under its own licence,
whose text is in the folder of its name. The shared libraries are unchanged but for their debugging symbols,
and can be replaced in lib/.

| Package | Licence | As | Home |
|---|---|---|---|
"""


@dataclass(frozen=True, order=True)
class Package:
    name: str
    """With its version."""
    licence: str = field(default="", compare=False)
    home: str = field(default="", compare=False)
    texts: Mapping[str, Path] = field(default_factory=dict, compare=False)


def _output(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def compiled_in(build: Path, targets: Sequence[str]) -> set[Path]:
    """The headers and static libraries from outside the sources and the build."""
    tool = ("ninja", "-n", "-C", build, "-t")  # -n leaves its logs alone
    inputs = shlex.split(_output(*tool, "inputs", *targets))
    listing = _output(*tool, "deps", *(name for name in inputs if name.endswith(".o")))
    names = {line.strip() for line in listing.splitlines() if line.startswith(" ")}
    paths = {(build / name).resolve() for name in names | {name for name in inputs if name.endswith(".a")}}
    sources = json.loads((build / "meson-info/meson-info.json").read_text())["directories"]["source"]
    own = {Path(sources).resolve(), build.resolve()}
    # The cache of environments may lie among the sources.
    return {path for path in paths if _prefix_of(path) or own.isdisjoint(path.parents)}


def _prefix_of(path: Path) -> Path | None:
    return next((folder for folder in path.parents if (folder / "conda-meta").is_dir()), None)


@functools.cache
def _conda_records(prefix: Path) -> list[dict[str, Any]]:
    return [json.loads(path.read_text()) for path in sorted(prefix.glob("conda-meta/*.json"))]


def _conda_info(record: Mapping[str, Any]) -> Path:
    """It stays in the installer's cache of packages."""
    return Path(record.get("extracted_package_dir") or record["link"]["source"], "info")


def _conda_texts(prefix: Path, record: Mapping[str, Any]) -> dict[str, Path]:
    folder = _conda_info(record) / "licenses"
    texts = {str(path.relative_to(folder)): path for path in folder.rglob("*") if path.is_file()}
    return texts | {
        Path(name).name: prefix / name for name in record["files"] if name.startswith("share/licenses/")
    }


def _starts_with(path: Path, pattern: str) -> bool:
    return re.match(pattern, path.read_text(errors="replace")) is not None


def _conda_package(prefix: Path, record: Mapping[str, Any]) -> Package:
    licence, texts = record.get("license", ""), _conda_texts(prefix, record)
    for name, start in _STANDARD_TEXTS.items():
        if name in re.sub(r"[LA]GPL", "", licence) and not any(
            _starts_with(one, start) for one in texts.values()
        ):
            others = (
                path for other in _conda_records(prefix) for path in _conda_texts(prefix, other).values()
            )
            if found := next((path for path in others if _starts_with(path, start)), None):
                texts[f"{name}.txt"] = found
    about = _conda_info(record) / "about.json"
    home = json.loads(about.read_text()).get("home", "") if about.exists() else ""
    return Package(f"{record['name']}-{record['version']}", licence, home, texts)


def _of_conda(paths: set[Path]) -> dict[Path, Package]:
    found: dict[Path, Package] = {}
    for prefix in set(filter(None, map(_prefix_of, paths))):
        names = {str(path.relative_to(prefix)) for path in paths if path.is_relative_to(prefix)}
        for record in _conda_records(prefix):
            if owned := names.intersection(record["files"]):
                found |= dict.fromkeys((prefix / name for name in owned), _conda_package(prefix, record))
    return found


@functools.cache
def _debian_package(name: str) -> Package:
    shown = _output("dpkg-query", "--show", "--showformat=${Package}\t${Version}\t${Homepage}", name)
    package, version, home = shown.split("\t")
    notice = Path("/usr/share/doc", package, "copyright")
    texts = {}
    if notice.exists():
        cited = re.findall(r"/usr/share/common-licenses/[\w.+-]*\w", notice.read_text(errors="replace"))
        texts = {path.name: path for path in (notice, *map(Path, cited)) if path.exists()}
    return Package(f"{package}-{version}", home=home, texts=texts)


def _of_debian(paths: set[Path]) -> dict[Path, Package]:
    if not paths or not shutil.which("dpkg-query"):
        return {}
    # /lib is a link to /usr/lib, and a package may know its file by either name.
    spellings = {name: path for path in paths for name in (str(path), str(path).removeprefix("/usr"))}
    done = subprocess.run(["dpkg-query", "--search", *spellings], capture_output=True, text=True, check=False)
    owners = re.findall(r"^([^\s,]+)(?:, \S+)*: (/.*)$", done.stdout, re.MULTILINE)
    return {spellings[name]: _debian_package(package) for package, name in owners if name in spellings}


@functools.cache
def _wheels_in(folder: Path) -> dict[tuple[str, ...], Package]:
    """By the last two parts of each file's path: a CUDA toolkit that is made of wheels moves them."""
    found = {}
    for info in (*folder.glob("*.dist-info"), *folder.glob("dist-info/*.dist-info")):
        about = Distribution.at(info).metadata
        texts = {
            path.name: path for path in info.rglob("*") if path.is_file() and _LICENCE_NAME.match(path.name)
        }
        licence, home = (about.get(key) or "" for key in ("License-Expression", "Home-page"))
        package = Package(f"{about['Name']}-{about['Version']}", licence, home, texts)
        for line in (Distribution.at(info).read_text("RECORD") or "").splitlines():
            found[Path(line.partition(",")[0]).parts[-2:]] = package
    return found


@functools.cache
def _licences_in(folder: Path) -> dict[str, Path]:
    return {path.name: path for path in folder.iterdir() if _LICENCE_NAME.match(path.name) and path.is_file()}


def _of_folder(path: Path) -> Package:
    """Of a wheel, or of what was unpacked with its licence, as NVIDIA's installer leaves a toolkit."""
    for folder in path.parents[:-2]:
        if package := _wheels_in(folder).get(path.parts[-2:]):
            return package
        if texts := _licences_in(folder):
            return Package(folder.name, texts=texts)
    return Package(path.name if ".so" in path.suffixes or path.suffix == ".a" else path.parent.name)


def owners(paths: set[Path]) -> dict[Path, Package]:
    found = _of_conda(paths)
    found |= _of_debian(paths - found.keys())
    return found | {path: _of_folder(path) for path in paths - found.keys()}


def write(out: Path, compiled: set[Path], shared: Iterable[Path]) -> list[str]:
    """Returns the packages for which there is no text."""
    forms = dict.fromkeys(compiled, "compiled in") | {path.resolve(): f"lib/{path.name}" for path in shared}
    uses: dict[Package, set[str]] = {}
    for path, package in owners(set(forms)).items():
        uses.setdefault(package, set()).add(forms[path])
    rows = []
    out.mkdir(parents=True, exist_ok=True)
    for package in sorted(uses):
        for name, text in package.texts.items():
            (out / package.name / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(text, out / package.name / name)
        licence = (
            package.licence or "see its folder" if package.texts else f"{package.licence} (no text found)"
        )
        rows.append(f"| {package.name} | {licence} | {', '.join(sorted(uses[package]))} | {package.home} |\n")
    (out / "README.md").write_text(_INTRODUCTION + "".join(rows))
    return [package.name for package in sorted(uses) if not package.texts]


def main(build: str, out: str, *targets: str) -> None:
    shared = map(Path, sys.stdin.read().splitlines())
    if lacking := write(Path(out), compiled_in(Path(build), targets), shared):
        print(
            f"lanewarp: warning: no licence text was found for {', '.join(lacking)}; add it to "
            "share/lanewarp/licenses before you pass this tree on. Conda keeps its packages' texts in its "
            "cache, which `clean` empties.",
            file=sys.stderr,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
