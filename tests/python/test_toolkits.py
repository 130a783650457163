"""Which CUDA toolkit ./run takes, and for which cards. A stand-in nvidia-smi answers from the profiles."""

import json
import shlex

import pytest

from bare_machine import INSTALLER, ROOT
from lanewarp.errors import InputError
from lanewarp.trying import compiling

KNOWN = {
    12: (50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90, 100, 101, 120),
    13: (75, 80, 86, 87, 88, 89, 90, 100, 110, 103, 120, 121),
}
PROFILES = {path.stem: json.loads(path.read_text()) for path in (ROOT / "tests/profiles/gpus").iterdir()}
PROFILES["gt-710"] = {"name": "GT 710", "cuda": {"compute_capability": 35}, "nvml": {"driver": "470.256.02"}}
PROFILES["gtx-970"] = {"name": "GTX 970", "cuda": {"compute_capability": 52}, "nvml": {"driver": "580.95.05"}}
PROFILES["gb10"] = {"name": "GB10", "cuda": {"compute_capability": 121}, "nvml": {"driver": "580.95.05"}}


def nvidia_smi(*names, driver=None):
    cards = [PROFILES[name] for name in names]
    lines = shlex.join(f"{card['cuda']['compute_capability'] / 10}, {card['name']}" for card in cards)
    driver = driver or cards[-1]["nvml"]["driver"]
    return f"case $1 in *compute_cap*) printf '%s\\n' {lines} ;; *driver_version) echo {driver} ;; esac"


def toolkit(folder, major):
    (folder / "targets").mkdir(parents=True)
    (folder / "bin").mkdir()
    nvcc = folder / "bin/nvcc"
    codes = " ".join(f"sm_{arch}" for arch in KNOWN[major])
    nvcc.write_text(
        f"#!/bin/sh\n[ $1 = --list-gpu-code ] && printf '%s\\n' {codes} && exit\n"
        f"echo 'release {major}.8,'; echo '#$' \"_HERE_=${{0%/*}}\" >&2\n"
    )
    nvcc.chmod(0o755)
    return nvcc


def enter(settings=""):
    return (
        'set -euo pipefail; source "$root/tools/environment.sh"; toolkit_folders=(); '
        f'{settings} enter_environment; echo "$cuda ${{CUDA_PATH-}}"'
    )


@pytest.mark.parametrize(
    ("cards", "origin"),
    [
        ("gtx-1080", "conda"),  # its driver runs CUDA 13, which cannot build for it
        ("rtx-2060", "conda"),  # these drivers are too old for CUDA 13
        ("rtx-3080", "conda"),
        ("rtx-4060-laptop", "conda"),
        ("a100", "conda"),
        ("jetson-agx-orin", "conda"),
        ("rtx-4090", "system"),
        ("rtx-5090", "system"),
        ("gtx-1080 rtx-4090", "system"),
    ],
)
def test_cuda_13_is_taken_only_if_driver_and_card_suit_it(bare_machine, tmp_path, cards, origin):
    nvcc = toolkit(tmp_path / "13", 13)
    stand_ins = {"micromamba": INSTALLER, "nvidia_smi": nvidia_smi(*cards.split())}
    done = bare_machine(enter(f"CUDA_HOME={nvcc.parents[1]};"), **stand_ins)
    assert done.stdout.split()[0] == origin
    assert ("cuda-version=12.9" in (tmp_path / "calls").read_text()) == (origin == "conda")


def test_an_older_toolkit_beside_it_saves_the_download(bare_machine, tmp_path):
    newer, older = (toolkit(tmp_path / str(major), major).parents[1] for major in (13, 12))
    command = enter(f"CUDA_HOME={newer}; toolkit_folders=({older});")
    done = bare_machine(command, micromamba=INSTALLER, nvidia_smi=nvidia_smi("gtx-1080"))
    assert done.stdout == f"system {older}\n"


@pytest.mark.parametrize(
    ("card", "cause"), [("gt-710", "needs release 525"), ("gtx-970", "5.2, and lanewarp")]
)
def test_where_no_toolkit_would_help_it_says_why_and_builds_for_the_cpu(bare_machine, card, cause):
    done = bare_machine(enter(), micromamba=INSTALLER, nvidia_smi=nvidia_smi(card))
    assert done.stdout == "none \n"
    assert cause in done.stderr


def test_wsl2s_nvidia_smi_is_found_off_the_path(bare_machine, tmp_path):
    assert (
        "/usr/lib/wsl/lib"
        in bare_machine('unset driver_folders; source "$root/tools/cuda.sh"; echo "$driver_folders"').stdout
    )
    bare_machine("true", nvidia_smi=nvidia_smi("rtx-4090"))
    (tmp_path / "wsl").mkdir()
    (tmp_path / "bin/nvidia-smi").rename(tmp_path / "wsl/nvidia-smi")
    assert bare_machine(enter(), micromamba=INSTALLER).stdout == "none \n"
    assert bare_machine(enter("driver_folders=$HOME/wsl;"), micromamba=INSTALLER).stdout.startswith("conda ")


@pytest.mark.parametrize(
    ("cards", "major", "archs", "note"),
    [
        ("gtx-1080", 12, "61", ""),
        ("rtx-4090 rtx-3080 rtx-4090", 13, "86 89", ""),
        ("rtx-5090 gtx-1080", 12, "61 120", ""),
        ("gtx-1080 rtx-5090", 13, "120", "GTX 1080 is left out: CUDA 13 cannot build for it"),
        ("gtx-970 rtx-3080", 12, "86", "GTX 970 is left out: it has compute capability 5.2"),
        ("gb10", 12, "120", ""),
    ],
)
def test_a_native_build_is_for_the_cards_that_it_can_be_for(
    bare_machine, tmp_path, cards, major, archs, note
):
    command = f'bash "$root/tools/gpu_archs.sh" {toolkit(tmp_path / "cuda", major)} native'
    done = bare_machine(command, nvidia_smi=nvidia_smi(*cards.split()))
    assert (done.returncode, done.stdout.split()) == (0, archs.split())
    assert note in done.stderr
    assert bool(note) == bool(done.stderr)


def test_another_card_gets_another_build_but_no_card_does_not(bare_machine):
    command = enter() + '; configure "$HOME/build"'
    meson = 'mkdir "$3/meson-private"'
    for card, is_configured in (("rtx-2060", True), ("rtx-2060", False), ("rtx-4090", True), ("", False)):
        stand_ins = {
            "micromamba": INSTALLER,
            "meson": meson,
            "nvidia_smi": nvidia_smi(card) if card else "true",
        }
        done = bare_machine(command, **stand_ins)
        assert (done.returncode, "configuring" in done.stderr) == (0, is_configured), card


def test_a_users_code_is_compiled_by_the_same_rule(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(toolkit(tmp_path, 13).parent), prepend=":")
    monkeypatch.setattr(compiling, "answer", compiling.answer.__wrapped__)
    assert [compiling.arch_for(card) for card in ("8.6", "10.1", "13.0")] == ["sm_86", "sm_100", "sm_121"]
    with pytest.raises(InputError, match="LANEWARP_CUDA=conda"):
        compiling.arch_for("6.1")


@pytest.mark.parametrize("answer", ["false", "echo '[N/A], Orin (nvgpu)'"])
def test_without_a_card_that_answers_it_is_for_sm_75_and_its_ptx(bare_machine, tmp_path, answer):
    command = f'bash "$root/tools/gpu_archs.sh" {toolkit(tmp_path / "cuda", 13)} native'
    assert bare_machine(command, nvidia_smi=answer).stdout == "75\n"


@pytest.mark.parametrize("major", [12, 13])
def test_an_install_has_each_profiles_own_code(bare_machine, tmp_path, major):
    command = f'bash "$root/tools/gpu_archs.sh" {toolkit(tmp_path / "cuda", major)} major'
    (tmp_path / "bin/uname").unlink()
    for path in (ROOT / "tests/profiles/gpus").iterdir():
        cuda = PROFILES[path.stem]["cuda"]
        built = bare_machine(
            command, uname=f"echo {'aarch64' if cuda['integrated'] else 'x86_64'}"
        ).stdout.split()
        assert (str(cuda["compute_capability"]) in built) == (cuda["compute_capability"] in KNOWN[major])
        assert built[-1] == "120"  # whose PTX goes in
