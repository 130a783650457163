"""The tool that times the readers."""

import runpy
from pathlib import Path

import pytest

TOOL = Path(__file__).resolve().parents[2] / "tools/read_speed.py"


def test_a_file_that_was_not_written_whole_is_not_timed(tmp_path):
    def write_half(path, count):
        path.write_text("1\n" * (count // 2))
        raise OSError("No space left on device")

    tool = runpy.run_path(str(TOOL))
    text = tool["Format"]("text", "a.txt", write_half, "None")
    with pytest.raises(SystemExit, match="could not be written"):
        tool["measure"]("true", text, tmp_path, 10)
