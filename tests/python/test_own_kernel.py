"""Ports, and `--with` on CUDA files. These need a GPU."""

import json
import re
from pathlib import Path

import pytest

from corpus import SOUND

SUM = (Path(__file__).resolve().parents[2] / "examples/my_sum.cu").read_text()
SMALL = ("--workload=reduce", "--variant=mine", "--size=100003")


@pytest.fixture(autouse=True)
def gpu(lanewarp):
    machine = json.loads(lanewarp("info", "--json").stdout)["machine"]
    if machine["gpu"] is None:
        pytest.skip(machine["why_no_gpu"])


@pytest.fixture
def with_mine(lanewarp, tmp_path):
    def run(text, *arguments, status=0):
        (tmp_path / "mine.cu").write_text(text)
        return lanewarp(*arguments, "--with=mine.cu", status=status)

    return run


@pytest.mark.parametrize("name", SOUND)
def test_the_port_is_right_in_every_scope(lanewarp, name):
    assert lanewarp("try", *SOUND[name], "verify").stdout.startswith(f"{name}: auto ported scalar\n")


def test_a_sum_is_timed_beside_cubs_and_ours_in_every_type_that_it_has(with_mine):
    brief = ("--benchmark_min_time=2x", "--benchmark_repetitions=1", "--benchmark_filter=-probe")
    done = with_mine(SUM, "bench", "--side=gpu", "--size=2^16", "--type=f32,f64,i32", *brief, "--json")
    names = [row["name"] for row in json.loads(done.stdout)["benchmarks"]]
    assert {"mine", "vendor", "tuned"} <= {name.split("/")[2] for name in names}
    own = [name for name in names if "/mine/" in name]
    assert {name.split("/")[3] for name in own} == {"f32", "f64", "i32"}
    assert {re.search(r"scope:(\w+)", name)[1] for name in own} == {
        "kernel",
        "call",
        "queued",
        "graph",
        "pinned",
        "pageable",
    }


def test_a_sum_that_does_not_clear_its_result_is_wrong(with_mine):
    done = with_mine(SUM.replace("cudaMemsetAsync", "// "), "verify", *SMALL, status=1)
    assert "WRONG RESULT from reduce/gpu/mine" in done.stderr


@pytest.mark.parametrize(
    "change",
    [
        (", 0, stream>>>(n, x, sum);", ">>>(n, x, sum);"),
        ("(n, x, sum);\n}", "(n, x, sum); cudaStreamSynchronize(stream);\n}"),
    ],
)
def test_one_that_leaves_its_stream_or_waits_is_waited_for_and_never_queued(with_mine, change):
    text = SUM.replace(*change).replace(
        "cudaMemsetAsync(sum, 0, sizeof(T), stream)", "cudaMemset(sum, 0, sizeof(T))"
    )
    assert " 0 wrong" in with_mine(text, "verify", *SMALL).stdout
    scopes = set(re.findall(r"mine/.*scope:(\w+)", with_mine(text, "list", *SMALL).stdout))
    assert scopes == {"call", "pinned", "pageable"}


def test_an_illegal_access_is_the_files_fault(with_mine):
    done = with_mine(SUM.replace("x[i]", "x[i << 40]"), "verify", *SMALL, status=2)
    assert re.search("mine.cu failed: .*illegal", done.stderr)


@pytest.mark.parametrize("name", ["variance", "assign"])
def test_a_saved_port_is_a_version_of_its_function(lanewarp, with_mine, name):
    port = Path(re.search("the CUDA port is (.*)", lanewarp("try", *SOUND[name], "list").stderr)[1])
    done = with_mine(port.read_text(), "try", *SOUND[name], "verify", "--side=gpu", "--size=5000")
    assert done.stdout.startswith(f"{name}: mine ported\n")


def test_a_struct_loop_is_right_in_every_scope(lanewarp, tmp_path):
    (tmp_path / "wave.hpp").write_text(
        "struct Loop : lanewarp::ElementWise {\n  template <class V>\n"
        "  LANEWARP_PORTABLE static V element(V x) { return pow(cos(x), 3) + tanh(x); }\n};\n"
    )
    done = lanewarp("try", "wave.hpp", "verify", "--side=gpu", "--size=17,100003")
    assert done.stdout.startswith("wave: strided tuned vendor\n")
