"""`lanewarp.measure`."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lanewarp import text
from lanewarp.api import inputs as input_files
from lanewarp.api import messages
from lanewarp.api import program as programs
from lanewarp.api.listener import Listener
from lanewarp.api.options import FilePath, Value, path_of, words_of
from lanewarp.api.run import Run, read
from lanewarp.errors import InputError, RunError, WrongResultError

_WRONG_CALL = 2


@dataclass
class _ResultFile:
    path: Path
    is_temporary: bool

    def __post_init__(self) -> None:
        self._before = self._identity()

    def _identity(self) -> tuple[int, int] | None:
        return (self.path.stat().st_ino, self.path.stat().st_mtime_ns) if self.path.is_file() else None

    def was_written(self) -> bool:
        """An older result under the same name is not this run's."""
        return self._identity() not in (None, self._before)

    def kept(self) -> str:
        """For a call that ends in an exception: says where what was measured is, and sees that it stays."""
        if self.is_temporary:
            descriptor, name = tempfile.mkstemp(prefix="lanewarp-", suffix=".json")
            os.close(descriptor)
            self.path, self.is_temporary = self.path.replace(name), False
        return f"What was measured is kept: lanewarp.load({str(self.path)!r})"


def _outcome(status: int, result: _ResultFile, listener: Listener) -> Run:
    run = read(result.path) if result.was_written() else None
    if run and run.wrong:
        lines = [f"{text.counted(len(run.wrong), 'case')} gave a wrong result:"]
        lines += [f"  {note.name}: {note.reason}" for note in run.wrong]
        raise WrongResultError("\n".join(lines + [listener.failure(status)] * (not run.complete)), run)
    if status == _WRONG_CALL and run is None:
        raise InputError(listener.failure(status))
    if status != 0:
        raise RunError(listener.failure(status), run)
    if run is None:
        raise InputError("with these options the program measures nothing")
    listener.flush()
    return run


def _warn_of_changes(run: Run, given: list[input_files.Input], *, type_was_asked_for: bool) -> None:
    for one in given:
        for conversion in input_files.conversions(run, one, type_was_asked_for=type_was_asked_for):
            messages.warn(conversion)
    if run.omitted:
        count, first = text.counted(len(run.omitted), "case"), run.omitted[0]
        messages.warn(f"{count} left out, which run.omitted lists; first {first.name}: {first.reason}")


def _either(name: str, value: object, alias: str, options: dict[str, Value]) -> Any:
    """The program knows the option by that other name."""
    if (other := options.pop(alias, None)) is not None and value is not None:
        raise InputError(f"{name} and {alias} are the same option; give one")
    return value if other is None else other


def measure(
    *,
    inputs: object = None,
    out: FilePath | None = None,
    try_: FilePath | None = None,
    program: FilePath | None = None,
    quiet: bool = False,
    **options: Value,
) -> Run:
    """Runs `lanewarp bench`, and returns its result.

    Every option of `bench` is a keyword: `workload="gather"`, `size=[1e6, "2^24"]`, `table_size=1e6`,
    `benchmark_repetitions=15`, `with_="mine.cu"`, `axis={"degree": [2, 8]}`. None leaves one at its default.

    Args:
        inputs: By role, or one without a role: NumPy arrays, pandas or Arrow columns, lists, SciPy sparse
            matrices, or paths. A masked or null value is refused unless `missing` is "skip" or "nan".
        out: Where to keep the result file. `Run.save` can do so afterwards.
        try_: A file with your own function or loop, as for `lanewarp try`, whose options then apply too.
        program: The lanewarp program, if it is not found by itself.
        quiet: No progress and no notes. Warnings still come.

    Raises:
        InputError: A wrong call or bad input.
        WrongResultError: A case failed its check.
        RunError: The program failed while it ran.
        ProgramNotFoundError: There is no program.
        KeyboardInterrupt: The program has stopped, and a note names the file with its finished rounds.
    """
    inputs, out = _either("inputs", inputs, "input", options), _either("out", out, "benchmark_out", options)
    if out == "-":
        raise InputError("out: the run is returned, not printed; `run.content` has the file's bytes")
    command = [programs.find(program), *(["try", str(path_of(try_))] if try_ else []), "bench"]
    command += words_of(options)
    with tempfile.TemporaryDirectory(prefix="lanewarp-") as name:
        folder = Path(name)
        result = _ResultFile(folder / "result.json" if out is None else path_of(out).absolute(), out is None)
        given = [] if inputs is None else input_files.as_files(inputs, folder, options.get("missing"))
        command += [*(one.word for one in given), f"--out={result.path}"]
        listener = Listener(messages.screen(quiet=quiet), folder)
        try:
            run = _outcome(programs.run(command, listener.hear, listener.flush), result, listener)
            _warn_of_changes(run, given, type_was_asked_for=options.get("type") is not None)
        except BaseException as error:
            for line in () if isinstance(error, WrongResultError) else listener.wrong:
                error.add_note(line)
            if result.was_written() and not isinstance(error, InputError):
                error.add_note(result.kept())
            raise
        finally:
            listener.screen.clear_progress()
    return run
