"""What ./run install and ./run bundle leave, once all that made it is gone."""

import json
import os
import re
import sys
from pathlib import Path

import pytest

from support import BRIEF, ROOT, for_cpu_build, need, run

ORIGINS = ("from_clone", "from_archive", "from_bundle")


@pytest.mark.parametrize("origin", ORIGINS)
def test_it_measures_and_reports_from_any_folder(shipped, origin, tmp_path):
    env = {"PATH": str(getattr(shipped, origin) / "bin"), "HOME": str(tmp_path)}
    if origin == "from_bundle":
        env["LANEWARP_PYTHON"] = sys.executable
    run("lanewarp", *BRIEF, "--out=r.json", cwd=tmp_path, env=env)
    assert json.loads((tmp_path / "r.json").read_text())["lanewarp"]["build"]["commit"] == shipped.commit
    run("lanewarp", "report", "r.json", "--out=page", cwd=tmp_path, env=env)
    assert shipped.commit in (tmp_path / "page/index.html").read_text()
    assert list(tmp_path.glob("page/charts/*.svg"))


def test_the_users_own_python_packages_do_not_reach_it(shipped, tmp_path):
    (version,) = {
        path.resolve().name for path in shipped.from_clone.glob("lib/lanewarp/python/lib/python3.*")
    }
    site = tmp_path / ".local/lib" / version / "site-packages"
    site.mkdir(parents=True)
    (site / "numpy.py").write_text("raise ImportError('a NumPy of another age')")
    env = {"HOME": str(tmp_path), "PYTHONHOME": str(tmp_path)}
    assert "--out" in run(shipped.from_clone / "bin/lanewarp", "report", "--help", env=env).stdout


@pytest.mark.parametrize("origin", ORIGINS)
def test_it_takes_only_the_c_library_from_the_machine(shipped, origin):
    prefix = getattr(shipped, origin)
    listing = run("ldd", (prefix / "bin/lanewarp").resolve(), env={"PATH": os.defpath}).stdout
    found = dict(re.findall(r"(\S+)\.so\S* => (.*)", listing))
    assert {"libstdc++", "libgomp"} <= found.keys()
    outside = {name for name, path in found.items() if not path.startswith(f"{prefix}/")}
    assert outside <= {"libc", "libm", "libdl", "librt", "libpthread", "libmvec"}


@pytest.mark.parametrize("origin", ORIGINS)
def test_its_scripts_find_every_file_that_they_name(shipped, origin):
    root = (getattr(shipped, origin) / "bin/lanewarp").resolve().parents[1] / "share/lanewarp"
    scripts = "".join(path.read_text() for path in root.glob("tools/*.sh"))
    named = set(re.findall(r"\$root/([\w/-]+\.\w+)", scripts))
    assert "tools/clang-environment.yml" in named
    assert {name for name in named if not (root / name).exists()} == set()


def test_the_prefix_gets_links_and_one_private_folder(shipped):
    prefix = shipped.from_clone
    assert {path.name for path in prefix.iterdir()} == {"bin", "lib"}
    assert [path.name for path in (prefix / "lib").iterdir()] == ["lanewarp"]
    links = {path.name: path.resolve() for path in (prefix / "bin").iterdir()}
    assert links == {path.name: path for path in (prefix / "lib/lanewarp/bin").iterdir()}
    assert {"lanewarp", "lanewarp.sbatch"} <= links.keys()


def test_a_reinstall_removes_the_old_one_and_nothing_else(shipped):
    assert list(shipped.from_archive.rglob("*retired*")) == []
    assert (shipped.from_archive / "bin/other-program").exists()


def test_the_docs_pair_builds_against_an_install_and_runs(shipped, tmp_path):
    page = (ROOT / "docs/own-loop.md").read_text()
    for code, name in re.findall(r"```cpp\n(// ([\w/]+\.cpp).*?)```", page, re.DOTALL):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(code)
    (script,) = re.findall(r"```sh\n(export PKG_CONFIG_PATH.*?)```", page, re.DOTALL)
    env = {"PATH": os.environ["PATH"], "prefix": str(shipped.from_archive)}
    assert "twice: " in run("bash", "-ec", script, cwd=tmp_path, env=env).stdout
    table = run(tmp_path / "twice", "--size=1000", "--benchmark_min_time=2x", env={}).stdout
    assert "twice/cpu/sse2/f32/n:1000/" in table


def test_an_install_tries_a_function_and_a_loop_from_any_folder(shipped, tmp_path):
    program, examples = shipped.from_archive / "bin/lanewarp", ROOT / "examples"
    env = {name: os.environ[name] for name in ("PATH", "HOME", "LANEWARP_CACHE") if name in os.environ}
    brief = ("--size=64", "--threads=1", "--benchmark_min_time=2x", "--benchmark_repetitions=1")
    run(program, "try", examples / "plain.c", "--function=reduce", *brief, cwd=tmp_path, env=env)
    assert {"index.html", "reduce.cu"} <= {path.name for path in (tmp_path / "lanewarp-out/latest").iterdir()}
    assert run(program, "try", "dot.hpp", "verify", "--size=17", cwd=tmp_path, env=env).stdout.startswith(
        "dot: "
    )


def test_the_bundles_examples_are_prebuilt(shipped, tmp_path):
    program = shipped.from_bundle / "bin/lanewarp-examples"
    *lines, _ = run(program, "verify", "--size=17", cwd=tmp_path, env={}).stdout.splitlines()
    assert [line.partition(":")[0] for line in lines] == ["dot", "plus_four", "polynomial"]


def test_the_bundles_tests_run(shipped, tmp_path):
    done = run(shipped.from_bundle / "bin/lanewarp-tests", "--gtest_filter=Geometry.*", cwd=tmp_path, env={})
    assert re.search(r"PASSED +\] [1-9]", done.stdout)


@pytest.fixture
def refused(tmp_path):
    """The message of an install that must stop before it builds."""

    def install(*arguments, before=()):
        env = for_cpu_build(tmp_path / "build")
        done = run(*before, ROOT / "run", "install", *arguments, status=2, cwd=tmp_path, env=env)
        assert not (tmp_path / "build").exists()
        return done.stderr

    return install


@pytest.mark.parametrize("arguments", ["", "--prefix", "--prefix=", "here", "--prefix here there"])
def test_a_wrong_call_gets_the_usage(refused, arguments, tmp_path):
    assert "usage: ./run install --prefix DIR" in refused(*arguments.split())
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("locked", [".", "bin", "lib"])
def test_an_unwritable_prefix_is_refused(refused, locked, tmp_path):
    (tmp_path / "prefix" / locked).mkdir(parents=True)
    (tmp_path / "prefix" / locked).chmod(0o555)
    before = ()
    if os.geteuid() == 0:  # root gives up its right to write anywhere
        need("setpriv")
        before = ("setpriv", "--inh-caps=-dac_override", "--bounding-set=-dac_override")
    assert f"cannot write to {tmp_path.resolve()}/prefix/" in refused("--prefix=prefix", before=before)


@pytest.mark.parametrize(
    ("prefix", "kept", "message"),
    [
        ("file", "file", "cannot write to"),
        (".", "lib/lanewarp/notes.txt", "is not an install of lanewarp"),
        (".", "bin/lanewarp/notes.txt", "is a folder"),
        ("a:b", "a:b/notes.txt", "has a colon"),
    ],
)
def test_what_is_in_the_way_is_named_and_kept(refused, prefix, kept, message, tmp_path):
    Path(tmp_path, kept).parent.mkdir(parents=True, exist_ok=True)
    Path(tmp_path, kept).write_text("mine")
    assert message in refused("--prefix", prefix)
    assert Path(tmp_path, kept).read_text() == "mine"
