"""The command that would measure what a run lacks."""

import shlex
from itertools import pairwise, takewhile

from lanewarp.analysis.problems import Problem
from lanewarp.model import Run
from lanewarp.terminal import launcher

# Those that say how an input file is read.
_READING = ("--input", "--column", "--index-base", "--delimiter", "--decimal", "--skip-lines", "--raw-type")
_COMMANDS = ("lanewarp", "./run")


def _recorded(run: Run) -> list[str]:
    try:
        return shlex.split(run.command) or ["lanewarp"]
    except ValueError:
        return ["lanewarp"]


def _start(run: Run, problem: Problem) -> list[str]:
    """Up to `bench`: the program that has the workload, with the user's code if that came by `try` or
    `--with`."""
    program, *rest = _recorded(run)
    if rest[:1] in (["try"], ["--with"]):
        return [launcher(), *takewhile(lambda word: word != "bench", rest)]
    workload = run.workloads.get(problem.workload)
    if workload and workload.file and program == "lanewarp-examples" and not launcher().endswith(program):
        return [launcher(), "try", workload.file]
    return [launcher() if program in _COMMANDS or launcher().endswith(f"/{program}") else program]


def command(run: Run, problem: Problem, n: int, *more: str) -> str:
    words = [
        *_start(run, problem),
        "bench",
        "--workload",
        problem.workload,
        "--type",
        problem.type,
        "--cache",
        problem.cache,
    ]
    words += [word for key, value in problem.axes if key != "input" for word in ("--axis", f"{key}={value}")]
    recorded = _recorded(run)
    if problem.input_name:
        for option, value in pairwise([*recorded, ""]):
            is_joined = (option.partition("=")[0] in _READING and "=" in option) or option == "--wrapped"
            words += [option] if is_joined else [option, value] if option in _READING else []
    if not problem.input_name or problem.size_name:
        words += ["--size", str(n)]
    return shlex.join([*words, *more])
