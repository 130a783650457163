"""How ./run finds an environment and reads its arguments. Stand-ins take the place of what it calls."""

import shutil

import pytest

from bare_machine import INSTALLER, ROOT

ENTER = 'source "$root/tools/environment.sh"; find_nvcc() { false; }; enter_environment; '


def test_without_an_installer_or_packages_it_prints_one_line_to_paste(bare_machine):
    done = bare_machine('"$root/run"')
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.splitlines()[-1].startswith("mkdir -p ~/.local && curl")


def test_without_an_installer_it_takes_the_systems_packages_if_they_suffice(bare_machine):
    present = dict.fromkeys(("c++", "meson", "ninja", "pkg_config", "python3"), "true")
    assert bare_machine(ENTER + 'echo "prefix=$prefix"', **present).stdout == "prefix=\n"
    assert bare_machine(ENTER, **{**present, "pkg_config": "false"}).returncode == 1


@pytest.mark.parametrize("installer", ["micromamba", "mamba", "conda"])
def test_any_installer_makes_the_environment_once_and_outside_the_checkout(bare_machine, tmp_path, installer):
    for _ in range(2):
        done = bare_machine(
            "export CXXFLAGS=-O2; " + ENTER + 'echo "$CXX ${CXXFLAGS-cleared}"', **{installer: INSTALLER}
        )
        assert done.stdout.startswith(f"{tmp_path}/.cache/lanewarp/env-")
        assert done.stdout.endswith("/bin/g++ cleared\n")
    (call,) = (tmp_path / "calls").read_text().splitlines()
    # Miniconda stops at the terms of its default channels, and `env create` has no way to leave them out.
    assert call.startswith(f"{installer} create --yes -p ")
    assert " --override-channels -c conda-forge gxx=14 " in call
    assert "nodefaults" not in call


def test_a_failed_installation_is_shown_and_tried_again(bare_machine):
    failed = bare_machine(ENTER, micromamba='echo "no route"; mkdir -p "$4"; false')
    assert failed.returncode == 1
    assert "no route" in failed.stderr
    assert "installing" in bare_machine(ENTER, micromamba=INSTALLER).stderr


def test_a_driver_without_a_toolkit_brings_the_cuda_compiler(bare_machine):
    done = bare_machine(ENTER + 'cat "$CUDA_PATH.yml"', micromamba=INSTALLER, nvidia_smi="true")
    assert "  - cuda-nvcc-impl\n" in done.stdout


@pytest.fixture
def toolkit(tmp_path):
    """A folder laid out as CUDA's, whose nvcc says where it lies."""
    folder = tmp_path / "toolkit"
    (folder / "targets").mkdir(parents=True)
    (folder / "bin").mkdir()
    (folder / "bin/nvcc").write_text("#!/bin/sh\necho 'release 13.0,'; echo '#$' \"_HERE_=${0%/*}\" >&2\n")
    (folder / "bin/nvcc").chmod(0o755)
    return folder


WITH_NVCC = 'set -euo pipefail; source "$root/tools/environment.sh"; enter_environment; '


def test_a_wrapper_of_nvcc_leads_to_its_toolkit(bare_machine, toolkit):
    wrapper = f'exec {toolkit}/bin/nvcc "$@"'
    done = bare_machine(WITH_NVCC + 'echo "$CUDA_PATH"; type -P nvcc', micromamba=INSTALLER, nvcc=wrapper)
    assert done.stdout.split() == [str(toolkit), f"{toolkit}/bin/nvcc"]


def test_a_link_to_nvcc_leads_to_its_toolkit(bare_machine, toolkit, tmp_path):
    (tmp_path / "bin/nvcc").symlink_to(toolkit / "bin/nvcc")
    assert bare_machine(WITH_NVCC + 'echo "$CUDA_PATH"', micromamba=INSTALLER).stdout == f"{toolkit}\n"


def test_without_a_driver_only_the_tests_compile_cuda(bare_machine, toolkit, tmp_path):
    def origin(command, **more):
        command = f"build_folder=$HOME; {command}; {WITH_NVCC}echo $cuda"
        return bare_machine(
            command, micromamba=INSTALLER, nvcc=f'exec {toolkit}/bin/nvcc "$@"', **more
        ).stdout

    assert origin("true") == "system\n"
    assert origin("only_measures=true") == "none\n"
    (tmp_path / ".stamp").write_text("-Dcuda=enabled")
    assert origin("only_measures=true") == "system\n"
    (tmp_path / ".stamp").unlink()
    assert origin("only_measures=true", nvidia_smi="true") == "system\n"


def test_an_nvcc_without_a_toolkit_round_it_is_passed_over(bare_machine, toolkit):
    command = f"export CUDA_HOME={toolkit}; " + WITH_NVCC + 'echo "$CUDA_PATH"'
    assert bare_machine(command, micromamba=INSTALLER, nvcc="echo 'release 13.0,'").stdout == f"{toolkit}\n"


@pytest.fixture
def run_in_copy(bare_machine, tmp_path):
    """Runs a copy of ./run, whose build gives a program that prints its arguments."""
    shutil.copytree(ROOT / "tools", tmp_path / "copy/tools")
    for name in ("run", "environment.yml"):
        shutil.copy(ROOT / name, tmp_path / "copy")
    stand_ins = dict.fromkeys(("c++", "ninja", "pkg_config"), "true") | {
        "meson": 'cp "$HOME/bin/program" "$3/lanewarp"',
        "program": 'echo "program $*"',
        "python3": '[[ $1 == -c ]] || echo "python $*"',
    }
    return lambda arguments: bare_machine(f'LANEWARP_CUDA=none "$HOME/copy/run" {arguments}', **stand_ins)


def test_a_measurement_keeps_its_table_and_is_reported(run_in_copy, tmp_path):
    assert run_in_copy("--size 8").stdout.startswith("python -m lanewarp report ")
    assert (tmp_path / "copy/out/latest/cases.txt").read_text().startswith("program bench --size 8 --out ")


def test_the_report_goes_beside_a_result_that_is_named(run_in_copy, tmp_path):
    (tmp_path / "paper").mkdir()
    (tmp_path / "paper/x.json.gz").touch()
    assert f"--out {tmp_path}/paper/x-report/" in run_in_copy('--out "$HOME/paper/x.json.gz"').stdout
    assert (tmp_path / "paper/x-report/latest/cases.txt").exists()
    assert not (tmp_path / "copy/out").exists()


@pytest.mark.parametrize(
    "option", ["--help", "-h", "--version", "--benchmark_format=csv", "--json", "--out -"]
)
def test_an_option_that_owns_standard_output_gets_it_and_no_report(run_in_copy, tmp_path, option):
    done = run_in_copy(f"--size 8 {option}")
    assert (done.returncode, done.stdout) == (0, f"program bench --size 8 {option}\n")
    assert not (tmp_path / "copy/out").exists()


def test_the_help_is_the_scripts_and_then_the_programs(run_in_copy):
    first, *_, last = run_in_copy("--help").stdout.splitlines()
    assert (first[:12], last) == ("usage: ./run", "program --help")


def test_the_scripts_help_does_not_wait_for_an_environment(bare_machine):
    assert bare_machine('"$root/run" --help').stdout.startswith("usage: ./run")


@pytest.mark.parametrize("command", ["test", "lint", "fuzz", "bundle", "install", "try"])
@pytest.mark.parametrize("option", ["--help", "-h"])
def test_a_commands_help_installs_and_builds_nothing(bare_machine, tmp_path, command, option):
    done = bare_machine(f'"$root/run" {command} {option}')
    assert (done.returncode, done.stderr) == (0, "")
    assert f"./run {command}" in done.stdout
    assert not (tmp_path / ".cache").exists()


def test_the_help_of_a_command_that_reads_results_needs_no_build(run_in_copy, tmp_path):
    assert run_in_copy("advise --help").stdout == "python -m lanewarp advise --help\n"
    assert not (tmp_path / "copy/build").exists()
