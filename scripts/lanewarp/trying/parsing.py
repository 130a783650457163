"""Has the parser analyse a file, in its own environment, unless the cache holds the analysis."""

import json
import os
import subprocess
from pathlib import Path

from lanewarp.errors import InputError
from lanewarp.trying import analysis, cache
from lanewarp.trying.compiling import cxx
from lanewarp.trying.request import Request
from lanewarp.trying.texts import read_source

_PACKAGE = Path(__file__).parent


def _system_includes(language: str, parser: Path) -> list[str]:
    """The compiler's folders, but with Clang's headers for those that are built into GCC."""
    said = subprocess.run(
        [cxx(), "-E", "-v", f"-x{language}", os.devnull],
        capture_output=True,
        text=True,
        env=os.environ | {"LC_ALL": "C"},
        check=True,
    ).stderr
    folders = map(
        Path,
        map(str.strip, said.partition("<...> search starts here:\n")[2].partition("End of")[0].splitlines()),
    )
    own = next(parser.glob("lib/clang/*/include"))
    return [
        "-nostdinc",
        *(f"-isystem{own if (one / 'stddef.h').exists() else one}" for one in folders),
        f"-idirafter{parser}/include",
    ]


def _ask(request: Request, file: Path, language: str) -> dict[str, object]:
    made = subprocess.run(
        ["bash", f"{os.environ['LANEWARP_ROOT']}/tools/parser.sh"],
        stdout=subprocess.PIPE,
        text=True,
        check=False,
    )
    if made.returncode != 0:
        raise OSError("there is no parser")
    parser = Path(made.stdout.strip())
    flags = [*_system_includes(language, parser), *(f"-I{folder.absolute()}" for folder in request.folders)]
    question = {
        "file": str(file.absolute()),
        "name": request.function,
        "language": language,
        "flags": flags,
        "macros": request.macros,
    }
    done = subprocess.run(
        [parser / "bin/python3", "-P", "-m", "lanewarp.trying.source"],
        input=json.dumps(question),
        stdout=subprocess.PIPE,
        text=True,
        check=False,
    )
    if done.returncode != 0:
        raise OSError(f"the parser failed on {file}, which is a fault of lanewarp's")
    answer: dict[str, object] = json.loads(done.stdout)
    return answer


def analysed(request: Request, file: Path) -> analysis.Analysis:
    def make(folder: Path) -> list[str]:
        answer = _ask(request, file, "c" if file.suffix in (".c", ".h") else "c++")
        if file.suffix == ".h" and answer.get("details"):
            answer = _ask(request, file, "c++")
        if "refusal" in answer:
            raise InputError(
                str(answer["refusal"]), details=str(answer["details"]), command=str(answer["command"])
            )
        (folder / "analysis.json").write_text(json.dumps(answer["analysis"]))
        return list(read(folder).included)

    def read(folder: Path) -> analysis.Analysis:
        return analysis.from_json(json.loads((folder / "analysis.json").read_text()))

    own_code = [cache.sha256(path) for path in sorted(_PACKAGE.rglob("*.*")) if path.suffix != ".pyc"]
    folders = [os.path.relpath(folder, file.parent) for folder in request.folders]
    return read(
        cache.entry(
            [read_source(file), file.name, request.function, request.macros, folders, own_code],
            make,
            file.parent,
        )
    )
