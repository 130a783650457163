"""Runs clang-tidy on every C++ and CUDA source file of a configured build folder."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CONFIGURATION = Path(__file__).resolve().parents[1] / ".clang-tidy"
KEPT_FLAGS = ("-D", "-I", "-isystem", "-std=", "-m", "-fopenmp")


def compiler_includes(compiler: str) -> list[str]:
    """The folders that the build's compiler searches, less those with its own intrinsics."""
    listing = subprocess.run(
        [compiler, "-xc++", "-E", "-v", os.devnull], capture_output=True, text=True, check=True
    )
    searched = listing.stderr.split("<...> search starts here:")[1].split("End of search list")[0]
    folders = [Path(line.strip()).resolve() for line in searched.strip().splitlines()]
    return [
        f"-isystem{folder}"
        for folder in folders
        if not (folder / "stdatomic.h").exists() or "c++" in folder.parts
    ]


def cuda_flags(nvcc: str) -> list[str]:
    """nvcc's own flags mean nothing to clang, which is told to read host and device code as one."""
    toolkit = Path(shutil.which(nvcc) or nvcc).resolve().parent.parent
    includes = [
        folder for name in ("include", "include/cccl") for folder in toolkit.glob(f"targets/*/{name}")
    ]
    includes += [toolkit / "include", toolkit / "include/cccl"]
    return [
        *("-xcuda", "--cuda-host-only", f"--cuda-path={toolkit}", "-Wno-unknown-cuda-version", "-std=c++20"),
        *(f"-isystem{folder}" for folder in includes),
        *("-include", str(Path(__file__).resolve().with_name("clang_cuda.hpp"))),
    ]


def commands(build: Path) -> dict[Path, list[str]]:
    """Kernels are compiled once for each instruction set; the last, the widest, stands for all."""
    found = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = (build / entry["file"]).resolve()
        words = [word for word in shlex.split(entry["command"]) if Path(word).name != "ccache"]
        if "-unity" in file.name:
            found[file.read_text()] = file, words
        elif not file.is_relative_to(build):
            found[str(file)] = file, words
    return dict(found.values())


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    units = commands(build)
    system = compiler_includes(next(words[0] for file, words in units.items() if file.suffix == ".cpp"))

    def check(file: Path) -> bool:
        words = units[file]
        flags = [word for word in words if word.startswith(KEPT_FLAGS)]
        flags = [word for word in flags if not word.startswith("-isystem=")]
        flags = [
            f"-isystem{word[2:]}" if word.endswith("/cccl") and word[:2] == "-I" else word for word in flags
        ]
        if file.suffix == ".cu":
            flags += cuda_flags(words[0])
        result = subprocess.run(
            [
                "clang-tidy",
                "--quiet",
                f"--config-file={CONFIGURATION}",
                file,
                "--",
                "-nostdlibinc",
                *flags,
                *system,
            ],
            cwd=build,
            capture_output=True,
            text=True,
            check=False,
        )
        if result.returncode != 0:
            print(result.stdout or result.stderr, flush=True)
        return result.returncode == 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return 0 if all(list(pool.map(check, units))) else 1


if __name__ == "__main__":
    sys.exit(main())
