"""Older x86-64 CPUs and AArch64, under qemu, which faults on an instruction that the CPU lacks.

A timed run starts the program anew, which would leave the emulator. So these use `verify` and dry runs.
"""

import json
import platform
import re
from pathlib import Path

import pytest

from support import ROOT, for_cpu_build, need, run

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the emulated runs start from x86-64")

SMALL = ("--size=17,4099", "--table-size=1000")  # unoptimised code is very slow under emulation
X86_SETS = ("sse2", "sse4.2", "avx", "avx2", "avx512")
# How many of the sets each CPU has, and the first feature that it lacks for the next.
X86_CPUS = {
    "qemu64": (1, "sse4.2"),
    "Nehalem": (2, "avx"),
    "SandyBridge": (3, "avx2"),
    "Haswell": (4, "avx512f"),
}


def assert_runs_just(sets, *command, sizes=()):
    info = json.loads(run(*command, "info", "--benchmark_format=json").stdout)
    assert info["machine"]["cpu"]["instruction_sets"] == list(sets)

    *lines, verdict = run(*command, "verify", "--side=cpu", *sizes).stdout.splitlines()
    checked = {name: set(variants.split()) for name, variants in (line.split(":") for line in lines)}
    for workload in ("reduce", "cond_add", "gather", "add", "scan"):
        assert checked[workload] == {"scalar", "auto", "simple", *sets}
    assert re.match(r"[1-9]\d* cases right, 0 wrong", verdict)

    # The probes and the flush of the cache choose instructions too.
    cold = ("--side=cpu", "--workload=add", "--size=1000", "--cache=cold", "--benchmark_dry_run")
    table = run(*command, *cold).stdout
    assert f"add/cpu/{sets[-1]}/" in table
    assert "probe/copy/" in table


@pytest.fixture(params=["release", "debug"])
def x86_program(request):
    """Without inlining, the linker may give one instruction set a function that was compiled for another."""
    need("qemu-x86_64")
    if request.param == "release":
        return request.getfixturevalue("program")
    program = request.getfixturevalue("shipped").from_clone / "bin/lanewarp"
    assert "compiled with -O0" in run(program, "info").stdout
    return program.resolve()


@pytest.mark.parametrize("cpu", X86_CPUS)
def test_an_older_cpu_runs_just_what_it_has(x86_program, cpu):
    sets = X86_SETS[: X86_CPUS[cpu][0]]
    assert_runs_just(sets, "qemu-x86_64", "-cpu", cpu, x86_program, sizes=SMALL)


@pytest.mark.parametrize("cpu", X86_CPUS)
def test_users_loops_too_run_just_what_it_has(x86_program, cpu):
    examples = x86_program.with_name("lanewarp-examples")
    *lines, _ = run("qemu-x86_64", "-cpu", cpu, examples, "verify", "--size=99").stdout.splitlines()
    offered = {"scalar", "auto", *X86_SETS[: X86_CPUS[cpu][0]]}
    assert [set(line.split()[1:]) for line in lines] == [offered] * 3


@pytest.mark.parametrize(
    ("cpu", "variant", "feature"),
    [
        *((cpu, X86_SETS[count], feature) for cpu, (count, feature) in X86_CPUS.items()),
        ("Haswell,-fma", "avx2", "fma"),
        ("Haswell,-xsave", "avx", "avx"),  # a system that does not save the wide registers
    ],
)
def test_asking_for_more_names_the_missing_feature(x86_program, cpu, variant, feature):
    done = run("qemu-x86_64", "-cpu", cpu, x86_program, "verify", "--variant", variant, status=2)
    assert f"cannot run {variant}: it lacks {feature};" in done.stderr


@pytest.fixture(scope="module")
def aarch64(work):
    """The emulator's command, and the folder of an optimised cross build."""
    need("qemu-aarch64", "apt-get")
    cross_file = Path(run(ROOT / "tools/aarch64.sh").stdout.strip())
    build = work / "build-aarch64"
    script = 'set -e; source "$root/tools/environment.sh"; enter_environment; build "$LANEWARP_BUILD" "$@"'
    env = for_cpu_build(build, f"--cross-file={cross_file}", root=ROOT)
    run("bash", "-c", script, "bash", "lanewarp", "tests/lanewarp-tests", env=env)
    sysroot = re.search("^sysroot = '(.*)'", cross_file.read_text(), re.MULTILINE)[1]
    # The first generation of AArch64.
    return ("qemu-aarch64", "-cpu", "cortex-a53", "-L", sysroot), build


def test_aarch64_runs_neon(aarch64):
    qemu, build = aarch64
    assert_runs_just(["neon"], *qemu, build / "lanewarp")
    assert "cannot run avx2" in run(*qemu, build / "lanewarp", "--variant=avx2", status=2).stderr


def test_aarch64_passes_the_kernels_tests(aarch64):
    qemu, build = aarch64
    # verify has covered the awkward sizes.
    chosen = "--gtest_filter=*CpuKernels*:CpuSums*:CpuProbes*:Loops*-*Awkward*:*Gpu*"
    done = run(*qemu, build / "tests/lanewarp-tests", chosen)
    assert re.search(r"PASSED +\] [1-9]\d+ tests", done.stdout)
    assert "SKIPPED" not in done.stdout
