"""The Python package, installed by pip with nothing else of lanewarp."""

import os
import shutil
import sys

import pytest

from support import ROOT, run

PIP = (sys.executable, "-m", "pip", "--isolated")
OFFLINE = ("--no-index", "--no-build-isolation", "--no-deps")
MEASURE = (
    "import lanewarp; run = lanewarp.measure(inputs={'x': [1.5, 2]}, workload='reduce', variant='auto', "
    "threads=1, benchmark_min_time='1x'); print(run.to_frame().query('kind == \"workload\"').checksum.max())"
)


@pytest.fixture(scope="module")
def packages(repository, work):
    run(*PIP, "install", *OFFLINE, "--target", work / "packages", f"git+{repository.as_uri()}")
    return work / "packages"


@pytest.fixture
def alone(packages, tmp_path):
    """Runs a command with that package, and with no program in reach."""
    shutil.copy(ROOT / "tests/python/fixtures/format-1.json.gz", tmp_path / "r.json.gz")

    def command(*words, status=0, **variables):
        env = {"PYTHONPATH": str(packages), "HOME": str(tmp_path), "PATH": str(packages / "bin")}
        return run(*words, status=status, cwd=tmp_path, env=env | variables)

    return command


def test_a_wheel_has_every_file_and_leaves_the_sources_clean(repository, tmp_path):
    sources, packages = tmp_path / "sources", tmp_path / "packages"
    run("git", "clone", repository.as_uri(), sources)
    wanted = {path.relative_to(sources / "scripts") for path in sources.glob("scripts/lanewarp/**/*")}
    run(*PIP, "wheel", *OFFLINE, "--wheel-dir", tmp_path, sources)
    run(*PIP, "install", *OFFLINE, "--no-compile", "--target", packages, *tmp_path.glob("*.whl"))
    assert not (sources / "build").exists()  # ./run would refuse a folder that Meson did not make
    assert run("git", "status", "--short", cwd=sources).stdout == ""
    assert wanted
    assert [path for path in wanted if not (packages / path).exists()] == []
    assert list(packages.glob("lanewarp-*.dist-info/licenses/LICENSE"))


def test_its_command_reports_and_does_not_hide_the_program(packages, alone, tmp_path):
    assert [path.name for path in (packages / "bin").iterdir()] == ["lanewarp-py"]
    alone("lanewarp-py", "report", "r.json.gz", "--out=page")
    assert "reduce" in (tmp_path / "page/index.html").read_text()
    assert list(tmp_path.glob("page/charts/*.svg"))


def test_it_reads_results_without_a_program_and_says_how_to_get_one(alone):
    script = "import lanewarp; print(*lanewarp.load('r.json.gz').to_frame().label.unique())"
    assert alone(sys.executable, "-c", script).stdout == "Fixture\n"
    assert "./run install --prefix" in alone(sys.executable, "-c", MEASURE, status=1).stderr


def test_it_finds_an_install_on_the_path_or_round_itself(alone, packages, shipped):
    path = f"{packages / 'bin'}{os.pathsep}{shipped.from_clone / 'bin'}"
    assert alone(sys.executable, "-c", MEASURE, PATH=path).stdout == "3.5\n"
    own = shipped.from_bundle / "share/lanewarp/python"
    assert alone(sys.executable, "-c", MEASURE, PYTHONPATH=str(own)).stdout == "3.5\n"
