"""`try` on users' functions: what is measured, what is refused, and what is said."""

import json
import os
import re
import shlex
import subprocess
import uuid

import numpy as np
import pytest
import scipy.io
import scipy.sparse

from corpus import BRIEF, FOLDER, HEAT, SQUARE, TOTAL
from lanewarp import results

FAULTY = FOLDER / "faulty.c"


@pytest.fixture
def measure(lanewarp, tmp_path):
    def run(*arguments):
        lanewarp("try", *arguments[:1], "bench", *arguments[1:], *BRIEF, "--side=cpu", "--out=r.json")
        return results.load(tmp_path / "r.json")

    return run


def checksums(run):
    return [case.counters["checksum"] for case in run.cases]


def test_a_stencil_gives_what_numpy_gives_for_each_value_of_its_scalar(measure, write, tmp_path):
    np.save(tmp_path / "u.npy", u := np.random.default_rng(1).random((40, 40)))
    run = measure(write("solver.c", HEAT), "--set=alpha=0.1,0.250", *SQUARE, "--input=u=u.npy")
    inner = u[1:-1, 1:-1]
    around = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]
    assert {(case.variant, case.n, case.axes["alpha"]) for case in run.cases} == {
        (variant, 40, alpha) for variant in ("scalar", "auto") for alpha in ("0.1", "0.25")
    }
    for case in run.cases:
        expected = (inner + float(case.axes["alpha"]) * (around - 4 * inner)).sum()
        assert case.counters["checksum"] == pytest.approx(expected, 1e-13)
        assert case.counters["flops"] == 7 * 38 * 38
        assert (case.counters["upload_bytes"], case.counters["download_bytes"]) == (8 * 1600, 8 * 1600)
    assert {case.axes["threads"] for case in run.select(variant="scalar")} == {"1"}
    assert any("upper bound" in note for note in run.notes)
    assert str(tmp_path) not in (tmp_path / "r.json").read_text()


def test_an_output_whose_values_are_given_is_uploaded_and_counts_in_the_checksum(measure, write):
    run = measure(
        write("solver.c", HEAT), "--set=alpha=0", *SQUARE, "--values=u=2:2", "--values=next=5:5", "--size=20"
    )
    assert set(checksums(run)) == {2 * 18 * 18 + 5 * (400 - 18 * 18)}
    assert {case.counters["upload_bytes"] for case in run.cases} == {2 * 8 * 400}


def test_a_sparse_matrix_feeds_its_three_arrays(measure, write, tmp_path):
    matrix = scipy.sparse.random(50, 50, density=0.1, random_state=2, format="csr")
    scipy.io.mmwrite(tmp_path / "m.mtx", matrix)
    scipy.sparse.save_npz(tmp_path / "m.npz", matrix.tocsc())
    np.savez(tmp_path / "v.npz", x=(x := np.arange(50.0)))
    file = write(
        "sparse.c",
        """void product(int n, const int *start, const long *column, const double *value,
                        const double *x, double *y) {
           #pragma omp parallel for
             for (int row = 0; row < n; row++) {
               y[row] = 0;
               for (int k = start[row]; k < start[row + 1]; k++) y[row] += value[k] * x[column[k]];
             }
           }""",
    )
    for name, size in (("m.mtx", "--size=50"), ("m.npz", "--length=start=n+1")):
        members = {"start": "indptr", "column": "indices", "value": "data"}
        run = measure(
            file,
            size,
            *(f"--input={role}={name}:{one}" for role, one in members.items()),
            "--input=x=v.npz:x",
        )
        assert checksums(run) == pytest.approx([(matrix @ x).sum()] * len(run.cases), 1e-13)
        assert f"--input=start={name}:indptr" in run.command
        assert {array.role: array.access for array in run.workloads["product"].arrays}["y"] == "out"


def test_a_member_of_complex_numbers_feeds_their_parts(measure, write, tmp_path):
    np.savez(tmp_path / "v.npz", z=np.asfortranarray([[1 + 2j, 3 + 4j], [5 + 6j, 7 + 8j]]))
    file = write(
        "weighted.c",
        """void weighted(int n, const double *z, double *y) {
           #pragma omp parallel for
             for (int i = 0; i < n; i++) y[i] = i * z[i];
           }""",
    )
    assert set(checksums(measure(file, "--input=z=v.npz:z"))) == {np.arange(8) @ np.arange(1, 9)}


def test_the_checksum_of_bytes_and_of_a_returned_value_is_exact(measure, write, tmp_path):
    np.save(tmp_path / "x.npy", x := np.arange(1000).astype(np.uint8))
    file = write(
        "bytes.cpp",
        """long invert(unsigned count, unsigned char *x) {
             long odd = 0;
           #pragma omp parallel for reduction(+ : odd)
             for (unsigned i = 0; i < count; ++i) odd += (x[i] = ~x[i]) & 1;
             return odd;
           }""",
    )
    assert set(checksums(measure(file, "--input=x=x.npy"))) == {int((~x).sum()) + 500}


def test_without_a_command_it_ends_in_a_report_beside_the_port(lanewarp, write, tmp_path):
    done = lanewarp(
        "try",
        write("solver.c", HEAT),
        "--set=alpha=0.1",
        *SQUARE,
        "--size=32,64",
        "--threads=1",
        "--side=cpu",
        *BRIEF[:2],
        env={"LANEWARP_REPORTS": "out"},
    )
    folder = tmp_path / "out/latest"
    assert "__global__ void heat_line_3(" in (folder / "heat.cu").read_text()
    assert (folder / "charts/roofline-heat-f64.svg").exists()
    assert "upper bound" in (folder / "index.html").read_text()
    assert "note: next is only written" in done.stdout


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("carries", r"faulty.c:9: the iterations of carries depend on each other: x\[\d+\]"),
        ("reads_ahead", "faulty.c:14: .* depend on each other"),
        ("lacks_reduction", "faulty.c:20: .* depend on each other: the variable sum .* needs reduction"),
        ("lacks_private", "faulty.c:28: .* depend on each other: the variable twice"),
        ("lacks_atomic", r"faulty.c:35: .* counts\[\d+\] .* needs atomic"),
        ("overwrites", "faulty.c:40: .* written by two .* if place has no value twice"),
        ("lacks_barrier", "depend on each other"),
        ("packs", r"depend on each other: in another order, at n = 16, out\[0\] is"),
        ("passes_the_end", r"faulty.c:66: .* reaches x\[\d+\], past .* --length x=n\+1"),
        ("precedes_the_start", r"faulty.c:71: .* reaches x\[-1\], before the start"),
        ("overruns_a_local", "faulty.c:78: .*AddressSanitizer: stack-buffer-overflow"),
        ("crashes", "faulty.c:84: crashes, at n = 16, crashed: Segmentation fault"),
        ("gives_up", "faulty.c:90: gives_up, at n = 16, ended the program"),
        ("draws", "gives another result in each call"),
        ("never_ends", "faulty.c:96: never_ends, at n = 16, did not return"),
    ],
)
def test_an_unsound_function_is_refused_with_its_line_even_on_one_core(lanewarp, tmp_path, name, said):
    core = str(min(os.sched_getaffinity(0)))
    done = lanewarp(
        "try",
        FAULTY,
        f"--function={name}",
        status=2,
        before=("taskset", "-c", core),
        env={"OMP_NUM_THREADS": "1"},
    )
    assert re.search(said, done.stderr)
    assert not list(tmp_path.iterdir())


def test_verify_names_an_overrun_at_its_odd_sizes(lanewarp, write):
    paired = TOTAL.replace("++i) sum += x[i]", "i += 2) sum += x[i] + x[i + 1]")
    assert (
        "at n = 17, total reaches x[17]" in lanewarp("try", write("sum.c", paired), "verify", status=2).stderr
    )


def test_an_overrun_that_only_a_large_size_has_is_found_before_that_size_is_timed(lanewarp):
    done = lanewarp("try", FAULTY, "--function=fails_when_large", "bench", "--size=2^22", *BRIEF, status=2)
    assert "at n = 4194304, reaches past the array x; --length x=EXPR" in done.stderr
    assert "fails_when_large/" not in done.stdout


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("prints", "faulty.c:105: printf is I/O"),
        ("sums_serially", "faulty.c:111: serial code touches an array"),
        ("points_at_a_local", "faulty.c:135: weights points at a variable of the host's"),
        ("sums_by_thread", "faulty.c:121: omp_get_thread_num is a library call"),
    ],
)
def test_what_cannot_be_ported_is_named_and_the_cpu_still_runs(lanewarp, name, said):
    done = lanewarp("try", FAULTY, f"--function={name}", "--size=1000", *BRIEF, "--json")
    document = json.loads(done.stdout)
    assert said in done.stderr
    assert said in document["lanewarp"]["notes"][0]
    assert {row["name"].split("/")[2] for row in document["benchmarks"]} == {"scalar", "auto"}


def test_all_that_is_missing_is_named_at_once_as_a_command_that_runs(lanewarp, write, tmp_path):
    done = lanewarp("try", write("my solver.c", HEAT), "verify", "--size=20", status=2)
    assert "compiling" not in done.stderr
    command = shlex.split(done.stderr.splitlines()[-1])
    assert command[2:] == [
        "my solver.c",
        "--set",
        "alpha=0.5",
        "--length",
        "u=n*n",
        "--length",
        "next=n*n",
        "verify",
        "--size=20",
    ]
    assert (
        "0 wrong" in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    )


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--set beta=1", "heat has no scalar parameter 'beta'; valid: n, alpha"),
        ("--set n=5", "n is the size, so write --size 5"),
        ("--set alpha", "is not NAME=LIST"),
        ("--set alpha=1/0", "no finite value"),
        ("--set alpha=1 --length u=m*n", "'m' is no scalar parameter"),
        ("--set alpha=1 --length u=n*", "is not arithmetic"),
        ("--set alpha=1 --length u=__import__('os')", "is not arithmetic"),
        (
            "--set alpha=1 --length v=n --values w=0:1",
            "no array 'v'; valid: u, next; --values: heat has no array 'w'",
        ),
        ("--set alpha=1 --values u=1", "is not ROLE=LOW:HIGH"),
        ("--set alpha=1 --size 2^40", "n would be 1099511627776, which i32 does not hold"),
        ("--set alpha=1 --sise 5", "'--sise' is not an option"),
        ("--set alpha=1 --tolerance=-1", "not a number of 0 or more"),
        ("--function cold", "it defines no 'cold'; valid: heat"),
        ("--with absent.cu", "absent.cu: no such file"),
    ],
)
def test_a_bad_option_is_refused_before_the_compile(lanewarp, write, options, said):
    done = lanewarp("try", write("solver.c", HEAT), *options.split(), status=2)
    assert said in done.stderr
    assert len(done.stderr.splitlines()) == 1


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            TOTAL.replace("#pragma omp", "//"),
            "above line 5 (own.cpp:5):\n#pragma omp parallel for reduction(+ : sum)\n",
        ),
        (TOTAL.replace("x[i]", "y[i]"), "own.cpp:5:41: error: use of undeclared identifier 'y'"),
        (TOTAL + TOTAL.replace("total", "other"), "choose one with --function: total, other"),
        (
            TOTAL.replace("*x", "**x").replace("x[i]", "*x[i]"),
            "own.cpp:2: x cannot be passed, since it holds a pointer",
        ),
        ('#include "absent.h"\n' + TOTAL, "-I DIR names a folder of headers"),
        (
            TOTAL.replace("float total", "float absent(float);\nfloat total").replace("x[i]", "absent(x[i])"),
            "-l NAME links",
        ),
        ("\0\1\2", "it is not C or C++ source"),
        (" " * 2**20 + TOTAL, "larger than the limit of 1 MiB"),
    ],
    ids=range(8),
)
def test_a_file_that_cannot_be_tried_gets_its_cause(lanewarp, write, text, said):
    assert said in lanewarp("try", write("own.cpp", text), status=2).stderr


def test_a_file_as_an_editor_saved_it_reads_like_a_clean_one(measure, write):
    commented = "/* größe */\n" + TOTAL.replace("parallel for", "parallel \\\n for")
    saved = (
        b"\xef\xbb\xbf" + commented.replace("\n", "\r\n").encode(),
        commented.encode("utf-16"),
        commented.encode("latin-1"),
    )
    found = {
        checksums(measure(write("sum.c", raw), "--size=64", "--variant=scalar"))[0] for raw in (TOTAL, *saved)
    }
    assert len(found) == 1


def test_a_changed_header_or_macro_is_never_met_by_a_stale_build(measure, write):
    file = write("sum.c", '#include "scale.h"\n' + TOTAL.replace("x[i]", "SCALE * EXTRA * x[i]"))
    for scale, extra in ((2, 1), (3, 1), (3, 5)):
        write("headers/scale.h", f"#define SCALE {scale}\n")
        run = measure(
            file, "-Iheaders", f"-DEXTRA={extra}", "--values=x=1:1", "--size=64", "--variant=scalar"
        )
        assert set(checksums(run)) == {64 * scale * extra}


def test_a_file_that_was_seen_before_is_not_compiled_again(lanewarp, write):
    command = ("try", write("sum.c", f"/* {uuid.uuid4()} */\n{TOTAL}"), "verify", "--size=20")
    assert ["compiling" in lanewarp(*command).stderr for _ in range(2)] == [True, False]


def test_comments_and_neighbours_do_not_change_what_a_file_is(lanewarp, write):
    write("version", "1.0\n")
    file = write("sum.cpp", f"// Loop for lanewarp\n#include <version>\n{TOTAL}")
    assert lanewarp("try", file, "verify", "--size=20", "--variant=scalar").stdout.startswith("total: ")


def test_a_function_hides_the_built_in_workload_of_its_name_unless_both_are_asked_for(lanewarp, write):
    file = write("sum.c", TOTAL.replace("total", "reduce"))

    def variants(*more):
        names = lanewarp(
            "try", file, "list", "--size=4096", "--side=cpu", "--benchmark_filter=-probe", *more
        ).stdout
        return {tuple(name.split("/")[:3:2]) for name in names.split()}

    assert variants() == {("reduce", "scalar"), ("reduce", "auto")}
    assert variants("--workload=reduce,own_reduce") > {("own_reduce", "auto"), ("reduce", "simple")}


def test_a_preset_counts_the_elements_of_the_largest_array(lanewarp, write):
    names = lanewarp(
        "try", write("solver.c", HEAT), "--set=alpha=1", *SQUARE, "list", "--benchmark_filter=-probe"
    ).stdout
    sizes = {int(n) for n in re.findall(r"/n:(\d+)/", names)}
    assert {32, 64, 1024, 2048} <= sizes
    assert max(sizes) <= 2**14
