"""`--with`: a user's version of a function or of a built-in workload meets the same checks as ours."""

import re
from pathlib import Path

import pytest

from corpus import BRIEF, FOLDER, HEAT, SOUND, SQUARE, TOTAL
from lanewarp import results


def test_a_long_sum_passes_and_one_that_drops_an_element_does_not(lanewarp, write):
    versions = (
        "--with",
        write("right.c", TOTAL.replace("float sum", "double sum")),
        "--with",
        write("short.c", TOTAL.replace("i < n", "i < n - 1")),
    )
    done = lanewarp(
        "try",
        write("sum.c", TOTAL),
        *versions,
        "verify",
        "--size=2^25",
        "--threads=all",
        "--side=cpu",
        status=1,
    )
    assert re.findall(r"WRONG RESULT from total/cpu/(\w+)", done.stderr) == ["short"]
    assert "3 cases right, 1 wrong" in done.stdout


def test_a_wrong_neighbour_fails_unless_the_tolerance_allows_it(lanewarp, write):
    versions = (
        "--with",
        write("wrong.c", HEAT.replace("u[c + 1]", "u[c + 2]")),
        "--with",
        write("fused.c", HEAT.replace("- 4 * u[c])", ") - 4 * alpha * u[c]")),
    )
    command = (
        "try",
        write("solver.c", HEAT),
        "--set=alpha=1e-6",
        *SQUARE,
        *versions,
        "verify",
        "--size=100",
        "--threads=1",
        "--side=cpu",
    )
    assert re.findall(
        r"WRONG RESULT from heat/cpu/(\w+).*: next\[101\] is", lanewarp(*command, status=1).stderr
    ) == ["wrong"]
    lanewarp(*command, "--tolerance=1e-4")


def test_an_integer_that_is_off_by_one_fails(lanewarp, write):
    wrong = write(
        "mine.c",
        (FOLDER / "images.c")
        .read_text()
        .replace("29 * in[i].b) >> 8", "29 * in[i].b + (i == 777) * 256) >> 8"),
    )
    done = lanewarp(
        "try", *SOUND["grey"], "--with", wrong, "verify", "--size=1000", "--variant=mine", status=1
    )
    assert set(re.findall(r"WRONG RESULT from grey/cpu/(\w+).*: (\S+) is", done.stderr)) == {
        ("mine", "out[777]")
    }


def test_a_version_of_a_built_in_workload_is_measured_beside_ours(lanewarp, write, tmp_path):
    in_c = write(
        "mine.c",
        "void reduce(unsigned long n, const float *x, float *sum) { double s = 0; while (n--) s += x[n]; "
        "*sum = s; }",
    )
    in_cpp = write(
        "mine.cpp",
        """template <class T> void cond_add(long n, const T* x, T* y, const T* z, T threshold) {
           #pragma omp parallel for
             for (long i = 0; i < n; ++i) if (x[i] > threshold) y[i] += z[i];
           }""",
    )
    lanewarp(
        "bench",
        "--with",
        in_c,
        "--with",
        in_cpp,
        "--size=5000",
        "--type=f32,f64",
        "--side=cpu",
        *BRIEF,
        "--out=r.json",
    )
    run = results.load(tmp_path / "r.json")
    own = {(case.workload, case.variant, case.type) for case in run.cases if case.role == "user"}
    assert own == {
        ("reduce", "mine_c", "f32"),
        ("cond_add", "mine_cpp", "f32"),
        ("cond_add", "mine_cpp", "f64"),
    }
    assert {case.workload for case in run.select(variant="auto")} == {"reduce", "cond_add"}
    assert {case.axes["threads"] for case in run.select(variant="mine_c")} == {"1"}


@pytest.mark.parametrize(
    ("body", "status", "said"),
    [
        (
            "void add(int n, const float *x, const float *y, float *out) { for (int i = 0; i <= n; "
            "++i) out[i] = x[i] + y[i]; }",
            2,
            "mine.cpp:1: .*heap-buffer-overflow",
        ),
        (
            "void add(int n, const float *x, const float *y, float *out) { for (int i = 0; i < n; "
            "++i) out[i] = x[i]; }",
            1,
            "WRONG RESULT from add/cpu/mine",
        ),
        (
            "void add(int n, float *out) {}",
            2,
            r"must define void add\(size_t n, const float\* x, const float\* y, float\* out\)",
        ),
    ],
    ids=("overrun", "wrong", "signature"),
)
def test_a_faulty_version_of_a_built_in_workload_gets_no_time(lanewarp, write, body, status, said):
    done = lanewarp(
        "verify",
        "--workload=add",
        "--with",
        write("mine.cpp", body),
        "--variant=mine",
        "--size=99",
        status=status,
    )
    assert re.search(said, done.stderr)


def test_a_version_of_the_last_workload_meets_the_sanitizer_too(lanewarp, write):
    file = write("mine.cpp", "void scan(long n, const float* x, float* out) { *out = x[n]; }")
    assert "heap-buffer-overflow" in lanewarp("verify", "--with", file, status=2).stderr


def test_a_version_that_crashes_only_at_a_large_size_is_named(lanewarp, write):
    file = write(
        "mine.cpp",
        "void scan(long n, const float* x, float* out) { *(volatile float*)(n > 9999 ? 0 : out) = *x; }",
    )
    done = lanewarp("verify", "--with", file, "--variant=mine", "--size=10000", status=2)
    assert done.stderr.endswith("lanewarp: your code crashed in the variant mine: Segmentation fault\n")


def test_a_cuda_version_is_left_out_without_a_gpu_and_the_rest_runs(lanewarp, write):
    file = write("mine.cu", "void reduce(size_t n, const float* x, float* sum, cudaStream_t stream);")
    done = lanewarp("verify", "--with", file, "--size=99", env={"CUDA_VISIBLE_DEVICES": ""})
    assert "mine.cu is left out, since it needs a GPU" in done.stderr
    assert done.stdout.startswith("reduce: ")
    assert Path(file).stem not in done.stdout
