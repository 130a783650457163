"""Our licence, and those of the libraries that an install and the bundle hold."""

import re
import shutil
import sys
import tomllib

import pytest

from support import ROOT, need, run

COMPILED_IN = {"xsimd": "QuantStack", "cli11": "University of Cincinnati", "nlohmann_json": "Niels Lohmann"}


def listed(folder):
    """Each package's text, and what the tree holds of it."""
    rows = re.findall(r"^\| (\S+) \| .* \| (.*) \| .* \|$", (folder / "README.md").read_text(), re.MULTILINE)
    return {
        name: ("".join(path.read_text() for path in (folder / name).rglob("*") if path.is_file()), forms)
        for name, forms in rows[1:]
    }


def text_of(packages, start):
    return "".join(text for name, (text, _) in packages.items() if name.startswith(start))


def notices(build, out, *libraries):
    script = 'printf "%s" "$1" | "${@:2}"'
    command = (sys.executable, ROOT / "tools/notices.py", build, out, "lanewarp")
    return run("bash", "-c", script, "-", "\n".join(map(str, libraries)), *command).stderr


def test_ours_is_declared_alike_everywhere():
    assert (ROOT / "LICENSE").read_text().startswith("MIT License\n")
    assert tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["license"] == "MIT"
    for name, line in (
        ("CITATION.cff", "license: MIT"),
        ("meson.build", "license: 'MIT'"),
        ("README.md", "[MIT]"),
    ):
        assert line in (ROOT / name).read_text()


@pytest.mark.parametrize("origin", ["from_clone", "from_archive", "from_bundle"])
def test_every_library_in_the_tree_has_its_text(shipped, origin):
    tree = (getattr(shipped, origin) / "bin/lanewarp").resolve().parents[1]
    assert (tree / "share/lanewarp/LICENSE").read_text() == (ROOT / "LICENSE").read_text()
    packages = listed(tree / "share/lanewarp/licenses")
    assert [name for name, (text, _) in packages.items() if not text] == []
    covered = {form for _, forms in packages.values() for form in forms.split(", ")}
    libraries = {f"lib/{path.name}" for path in tree.glob("lib/*.so*")} - {"lib/liblanewarp.so"}
    assert covered == libraries | {"compiled in"}
    for name, holder in COMPILED_IN.items():
        assert holder in text_of(packages, name)
    assert "GNU GENERAL PUBLIC LICENSE" in text_of(packages, "libgomp")
    assert "GCC RUNTIME LIBRARY EXCEPTION" in text_of(packages, "libgomp")
    assert ("Google" in text_of(packages, "gtest")) == (origin == "from_bundle")


def test_a_build_with_cuda_has_nvidias_texts(program, tmp_path):
    if "nvcc" not in run(program, "info").stdout:
        pytest.skip("the program is built without CUDA")
    assert notices(program.parent, tmp_path) == ""
    packages = listed(tmp_path)
    assert "Thrust" in text_of(packages, "cccl")
    assert any("CUDA Toolkit" in text and "nvml" not in name for name, (text, _) in packages.items())


def test_a_library_from_elsewhere_is_traced_or_named(program, tmp_path):
    need("dpkg-query")
    (of_debian,) = re.findall(r"=> (\S*/libc\.so\S*)", run("ldd", shutil.which("dpkg-query")).stdout)
    unpacked, stray = tmp_path / "kit-1.0/lib/libkit.so.1", tmp_path / "libstray.so.2"
    unpacked.parent.mkdir(parents=True)
    (tmp_path / "kit-1.0/EULA.txt").write_text("The kit's terms")
    for path in (unpacked, stray):
        path.touch()
    said = notices(program.parent, tmp_path / "out", of_debian, unpacked, stray)
    assert "no licence text was found for libstray.so.2;" in said
    packages = listed(tmp_path / "out")
    assert packages["kit-1.0"] == ("The kit's terms", "lib/libkit.so.1")
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in text_of(packages, "libc6")
