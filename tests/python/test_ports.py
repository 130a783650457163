"""The CUDA that `try` writes. Without a GPU one thread runs each kernel, and nvcc only compiles it."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from corpus import SOUND, on_the_cpu

# Together these use every template that a port may start with.
COMPILED = ("statistics", "relax", "smooth_twice", "mark_levels", "laplacian", "assign")


@pytest.fixture
def port_of(lanewarp):
    def text(name):
        done = lanewarp("try", *SOUND[name], "list", "--side=cpu")
        return Path(re.search("the CUDA port is (.*)", done.stderr)[1]).read_text()

    return text


@pytest.mark.parametrize("name", SOUND)
def test_the_port_computes_what_the_function_does(lanewarp, port_of, tmp_path, name):
    (tmp_path / "serial.cpp").write_text(on_the_cpu(port_of(name)))
    done = lanewarp(
        "try", *SOUND[name], "--with=serial.cpp", "verify", "--size=17,40", "--variant=scalar,serial"
    )
    assert done.stdout.startswith(f"{name}: scalar serial\n")


@pytest.mark.parametrize("name", COMPILED)
def test_the_port_compiles_alone_by_the_command_in_its_head(port_of, tmp_path, name):
    if not shutil.which("nvcc"):
        pytest.skip("there is no nvcc")
    (tmp_path / f"{name}.cu").write_text(text := port_of(name))
    command = re.search(r"nvcc .*", text)[0].replace("-arch=native", "-Werror=all-warnings")
    subprocess.run(command.split(), cwd=tmp_path, check=True)


def test_the_port_waits_only_where_the_host_needs_a_value(port_of):
    waiting = {
        name
        for name in ("variance", "inside_circle", "jacobi", "relax", "descend")
        if "lanewarp::fetch(" in port_of(name)
    }
    assert waiting == {"relax", "descend"}


def test_the_port_holds_only_what_the_function_needs(port_of):
    own = port_of("smooth_twice").partition("namespace port {")[2]
    assert "harmonic_mean(real a" in own
    assert not re.search("softening|struct body|printf|#pragma omp|jacobi", own)
