"""What is left after a run is stopped, meets another, or finds the disk full."""

import json
import resource
import signal
import subprocess
import time

import pytest

from lanewarp import results

SMALL = ("--side=cpu", "--workload=reduce", "--variant=auto", "--type=f32", "--threads=1")


@pytest.fixture
def started(program):
    """Starts a run, and waits until it has saved something."""
    processes = []

    def start(out, *arguments):
        process = subprocess.Popen(
            [program, *arguments, "--out", out], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        processes.append(process)
        while not out.exists() and process.poll() is None:
            time.sleep(0.01)
        return process

    yield start
    for process in processes:
        process.kill()
        process.wait()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("name", ["r.json", "r.json.gz"])
def test_a_stopped_run_leaves_its_finished_cases(started, tmp_path, stop, name):
    process = started(tmp_path / name, "--preset=full", "--side=cpu")
    process.send_signal(stop)
    assert process.wait(timeout=60) in (128 + stop, -signal.SIGKILL)
    run = results.load(tmp_path / name)
    assert not run.complete
    assert run.cases


def test_a_repetition_that_would_take_hours_is_not_waited_for(started, tmp_path):
    endless = ("--size=1,2^24", "--benchmark_min_time=10000000x", "--benchmark_filter=reduce")
    process = started(tmp_path / "r.json", *SMALL, *endless)
    time.sleep(1)  # past the checks, which stop by themselves
    process.send_signal(signal.SIGINT)
    assert process.wait(timeout=60) == 130
    run = results.load(tmp_path / "r.json")
    assert (run.complete, [case.n for case in run.cases]) == (False, [1])
    assert [path.name for path in tmp_path.iterdir()] == ["r.json"]


def test_two_runs_do_not_share_a_file_and_a_killed_one_frees_it(started, lanewarp, tmp_path):
    first = started(tmp_path / "r.json", "--preset=full", "--side=cpu")
    (tmp_path / "link.json").symlink_to("r.json")
    for name in ("r.json", "link.json"):
        assert "another run is writing" in lanewarp(*SMALL, "--size=1", f"--out={name}", status=2).stderr
    lanewarp(*SMALL, "--size=1", "--benchmark_dry_run", "--out=other.json")
    first.kill()
    first.wait()
    assert not list(tmp_path.glob("*.lock"))
    lanewarp(*SMALL, "--size=1", "--out=r.json")
    assert results.load(tmp_path / "r.json").complete
    assert {path.name for path in tmp_path.iterdir()} == {"r.json", "link.json", "other.json"}


def test_the_result_may_go_to_a_new_folder_or_to_standard_output(lanewarp, tmp_path):
    printed = lanewarp(*SMALL, "--size=1", "--benchmark_dry_run", "--out", "-").stdout
    assert json.loads(printed)["lanewarp"]["complete"]
    assert not list(tmp_path.iterdir())
    assert "both want" in lanewarp("--out=-", "--benchmark_format=csv", status=2).stderr
    lanewarp(*SMALL, "--size=1", "--benchmark_min_time=1x", "--out=new/folder/r.json")
    assert results.load(tmp_path / "new/folder/r.json").complete


@pytest.mark.parametrize("redirection", [">/dev/full", ">&-"])
def test_output_that_cannot_be_written_is_a_failure(lanewarp, tmp_path, redirection):
    (tmp_path / "a.txt").write_text("1\n")
    brief = (*SMALL, "--size=1", "--benchmark_min_time=1x", "--benchmark_filter=-probe")
    for arguments in (
        ["info"],
        ["list", "--side=cpu", "--size=2:2^24"],
        ["--help"],
        ["inspect", "a.txt"],
        ["verify", *SMALL, "--size=1"],
        [*brief, "--out=-"],
        [*brief, "--out=r.json"],
        ["compare", "r.json", "r.json"],
        ["compare", "--help"],
    ):
        done = lanewarp(*arguments, status=1, before=["sh", "-c", f'exec "$@" {redirection}', "sh"])
        assert done.stderr.splitlines()[-1].startswith("lanewarp: cannot write to standard output: ")
    assert results.load(tmp_path / "r.json").complete


@pytest.mark.parametrize(("room", "saved"), [(100, False), (20_000, True)])
def test_when_no_more_can_be_written_the_last_whole_file_stays(program, tmp_path, room, saved):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    (out := tmp_path / "r.json").write_text("earlier")
    command = [program, *SMALL, "--size=1:2^20", "--out", out]
    done = subprocess.run(command, preexec_fn=limit_files, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert "it holds what was saved before" in done.stderr
    assert list(tmp_path.iterdir()) == [out]
    if saved:
        assert (run := results.load(out)).cases
        assert not run.complete
    else:
        assert out.read_text() == "earlier"
