"""The irregular workloads and the further types on users' files, against NumPy and SciPy."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse

from lanewarp import results
from lanewarp.analysis import link

BRIEF = ("--side=cpu", "--benchmark_min_time=1x", "--benchmark_repetitions=1", "--benchmark_filter=-probe")
FIVE = {"reduce", "cond_add", "gather", "add", "scan"}
IRREGULAR = {"histogram", "compact", "scatter_add", "spmv", "stencil"}


@pytest.fixture
def save(tmp_path):
    return lambda name, array: np.save(tmp_path / name, array) or name


@pytest.fixture
def checksum(lanewarp, tmp_path):
    """That of every CPU variant, which must agree."""

    def run(*arguments):
        lanewarp(*BRIEF, "--threads=1,2", *arguments, "--out=r.json")
        cases = results.load(tmp_path / "r.json").cases
        assert {"scalar", "auto"} <= {case.variant for case in cases}
        sums = [case.counters["checksum"] for case in cases]
        assert sums == pytest.approx([sums[0]] * len(sums), rel=1e-12)
        return sums[0]

    return run


@pytest.fixture
def listed(lanewarp):
    """The workloads that would run, and what is said."""

    def run(*arguments):
        done = lanewarp("list", "--side=cpu", "--benchmark_filter=-probe|claim", *arguments)
        return {line.split("/")[0] for line in done.stdout.split()}, done.stderr

    return run


def five_point_mean(grid):
    mean = grid.copy()
    mean[1:-1, 1:-1] = (grid[:-2, 1:-1] + grid[2:, 1:-1] + grid[1:-1, :-2] + grid[1:-1, 2:]) / 4
    return mean


def test_they_run_when_named_and_in_full(listed):
    assert listed()[0] == FIVE
    assert listed("--preset=full")[0] == FIVE | IRREGULAR
    assert listed("--workload=spmv,stencil")[0] == {"spmv", "stencil"}


def test_a_histogram_has_one_bin_more_than_its_largest_key(checksum, save, lanewarp):
    keys = np.random.default_rng(1).integers(0, 200, 5000).astype(np.uint8)
    expected = (np.bincount(keys) ** 2).sum()
    assert checksum(f"--input=keys={save('k.npy', keys)}") == expected
    assert checksum("--workload=histogram", "--input=k.npy", "--type=u8", "--bins=256") == expected

    def row(*more):
        return json.loads(lanewarp(*BRIEF, "--input=keys=k.npy", *more, "--json").stdout)["benchmarks"][0]

    assert (row()["bins"], "bins:" in row()["name"]) == (200, False)
    assert (row("--bins=256")["bins"], "/bins:256/" in row("--bins=256")["name"]) == (256, True)


def test_compact_and_scatter_add_give_what_numpy_gives(checksum, save):
    random = np.random.default_rng(2)
    x, indices, table = random.normal(size=3000), random.integers(0, 70, 3000), random.normal(size=70)
    files = [
        f"--input={role}={save(f'{role}.npy', array)}" for role, array in (("x", x), ("indices", indices))
    ]
    for threshold in (-100, 0.25, 100):
        assert checksum("--workload=compact", files[0], f"--threshold={threshold}") == pytest.approx(
            x[x > threshold].sum()
        )
    sums = np.bincount(indices, x)
    assert checksum("--workload=scatter_add", *files) == pytest.approx((sums**2).sum())
    given = f"--input=table={save('t.npy', table)}"
    assert checksum("--workload=scatter_add", *files, given) == pytest.approx(((table + sums) ** 2).sum())


@pytest.mark.parametrize("symmetry", ["general", "symmetric", "skew-symmetric"])
def test_a_matrix_feeds_spmv_with_its_values(checksum, save, tmp_path, symmetry):
    random = np.random.default_rng(3)
    dense = random.normal(size=(60, 60)) * (random.random((60, 60)) < 0.1)
    dense[5] = 1 + random.random(60)
    dense = {"general": dense[:, :45], "symmetric": dense + dense.T, "skew-symmetric": dense - dense.T}[
        symmetry
    ]
    dense[[0, 7, 59]] = 0
    if symmetry != "general":
        dense[:, [0, 7, 59]] = 0
    matrix, x = scipy.sparse.coo_array(dense), random.normal(size=dense.shape[1])
    scipy.io.mmwrite(tmp_path / "a.mtx", matrix, symmetry=symmetry)
    scipy.sparse.save_npz(tmp_path / "a.npz", matrix.tocsc())
    expected = pytest.approx((dense @ x).sum())
    assert checksum("--input=matrix=a.mtx", f"--input=x={save('x.npy', x)}") == expected
    assert checksum("--workload=spmv", "--input=a.npz", "--input=x.npy") == expected


def test_matrices_that_differ_only_in_their_structure_have_other_names(lanewarp, tmp_path):
    def name(rows):
        scipy.sparse.save_npz(
            tmp_path / "a.npz", scipy.sparse.coo_array(([1.5, 2], (rows, [0, 1])), shape=(2, 2))
        )
        return lanewarp("list", "--input=matrix=a.npz", "--benchmark_filter=spmv").stdout.split()[0]

    assert name([0, 0]) != name([0, 1])


@pytest.mark.parametrize("shape", [(37, 53), (50, 1), (1, 50), (3, 3)])
def test_a_grid_feeds_the_stencil_in_either_order(checksum, save, shape):
    grid = np.random.default_rng(4).random(shape)
    expected = pytest.approx(five_point_mean(grid).sum())
    assert checksum("--workload=stencil", "--input", save("c.npy", grid)) == expected
    assert checksum("--workload=stencil", "--input", save("f.npy", np.asfortranarray(grid))) == expected
    assert (
        checksum("--workload=stencil", "--input", save("flat.npy", grid.ravel()), "--width", shape[1])
        == expected
    )


def test_a_grid_has_another_name_in_another_shape_and_may_be_a_dense_matrix(
    lanewarp, checksum, save, tmp_path
):
    grid = np.arange(60.0).reshape(6, 10) ** 2

    def name(shape):
        file = save("g.npy", grid.reshape(shape))
        return lanewarp(
            "list", "--workload=stencil", "--input", file, "--benchmark_filter=stencil"
        ).stdout.split()[0]

    assert name((6, 10)) != name((10, 6))
    scipy.io.mmwrite(tmp_path / "g.mtx", grid)
    assert checksum("--workload=stencil", "--input=g.mtx") == five_point_mean(grid).sum()


def test_no_row_of_a_power_law_outweighs_the_matrix(lanewarp):
    chosen = (
        "--workload=spmv",
        "--structure=power-law",
        "--variant=scalar",
        "--type=f32",
        "--size=2^10:2^17",
    )
    rows = json.loads(lanewarp(*BRIEF, *chosen, "--json").stdout)["benchmarks"]
    assert {row["elements"] for row in rows} == {2**k for k in range(10, 18)}
    for row in rows:
        assert 24 < row["longest_row"] <= row["columns"]


def test_each_spatter_entry_goes_to_the_workload_of_its_kernel(lanewarp, checksum, save, tmp_path):
    entries = [
        {"kernel": "Gather", "pattern": [0, 1]},
        {"kernel": "Scatter", "pattern": [0, 3], "delta": 1, "count": 4},
        {"kernel": "MultiScatter", "pattern": [0, 3], "pattern-scatter": [1, 1], "delta": 1, "count": 4},
    ]
    (tmp_path / "s.json").write_text(json.dumps(entries))

    def fed(*workloads):
        done = lanewarp("list", "--input=s.json", "--benchmark_filter=-probe", *workloads)
        return {
            (name.split("/")[0], name.split("s.json:")[1][0]) for name in done.stdout.split()
        }, done.stderr

    scatters = {("scatter_add", "1"), ("scatter_add", "2")}
    assert fed()[0] == {("gather", "0")}
    assert "--workload scatter_add runs it" in fed()[1]
    assert fed("--workload=scatter_add")[0] == scatters
    assert fed("--workload=gather,scatter_add")[0] == {("gather", "0"), *scatters}
    ones = f"--input=x={save('x.npy', np.ones(8))}"
    assert checksum("--workload=scatter_add", "--input=s.json:1", ones) == 10
    assert checksum("--workload=scatter_add", "--input=s.json:2", ones) == 16


def test_a_file_runs_the_default_workloads_and_a_line_names_the_others(listed, save, tmp_path):
    scipy.io.mmwrite(tmp_path / "a.mtx", scipy.sparse.eye_array(9).tocoo())
    for file, running, others in [
        (save("reals.npy", np.linspace(0, 9, 50)), {"reduce", "scan"}, "compact"),
        (save("grid.npy", np.full((5, 5), 0.5)), {"reduce", "scan"}, "compact,stencil"),
        (save("whole.npy", np.arange(50)), {"reduce", "scan", "gather"}, "histogram,compact,scatter_add"),
        ("a.mtx", {"gather"}, "histogram,scatter_add,spmv"),
    ]:
        workloads, said = listed("--input", file)
        assert workloads == running
        assert f"{file} also fits --workload {others}\n" in said
        assert listed("--input", file, "--workload", others)[0] == set(others.split(","))


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("--input=keys=keys.npy --bins=300", "keys.npy: element 2: 300 is outside the 300 bins"),
        ("--input=keys=keys.npy --bins=256", "keys.npy: element 2: 300 is outside the 256 bins"),
        ("--input=keys=keys.npy --type=u8", "keys.npy: element 2: 300 would change as u8"),
        ("--workload=histogram --input=reals.npy", "reals.npy: element 0: 0.5 is no index"),
        ("--workload=histogram --type=u8 --bins=257", "histogram in u8 has at most 256 bins"),
        ("--workload=histogram --size=2^31", "fewer than 2^31 keys"),
        ("--workload=scatter_add --input=keys.npy --table-size=9", "element 2: 300 is past the table"),
        ("--input=matrix=reals.npy", "reals.npy: it is not a sparse matrix"),
        ("--input=matrix=a.npz --input=x=reals.npy", "reals.npy has 2 values, but"),
        ("--input=matrix=a.npz --input=indptr=keys.npy", "'indptr' is not a role"),
        ("--workload=spmv --type=i32", "it has kernels for f32 and f64 only"),
        ("--workload=stencil --input=reals.npy", "give the length of its rows with --width"),
        ("--workload=scan --type=f16", "scan in f16: it has kernels for f32, f64, i32, i64 only"),
        ("--workload=reduce --type=f16 --input=reals.npy", "element 1: 0.1 would change as f16"),
        ("--workload=reduce --type=i64 --input=long.txt", "save the integers as .npy"),
    ],
)
def test_bad_input_is_refused_with_its_place(lanewarp, save, tmp_path, arguments, said):
    save("keys.npy", np.array([3, 0, 300, 400]))
    save("reals.npy", np.array([0.5, 0.1]))
    scipy.sparse.save_npz(tmp_path / "a.npz", scipy.sparse.eye_array(9).tocsr())
    (tmp_path / "long.txt").write_text(f"1\n{2**53 + 1}\n")
    assert said in lanewarp(*BRIEF, *arguments.split(), status=2).stderr


@pytest.mark.parametrize(
    ("dtype", "workload", "own", "converted"),
    [("f2", "reduce", "f16", "f32"), ("i8", "scan", "i64", "i32"), ("u1", "histogram", "u8", "i32")],
)
def test_a_file_keeps_its_width_only_on_request(lanewarp, save, dtype, workload, own, converted):
    chosen = (
        "list",
        "--side=cpu",
        f"--workload={workload}",
        "--input",
        save("x.npy", np.arange(99).astype(dtype)),
    )
    plain, asked = lanewarp(*chosen), lanewarp(*chosen, f"--type={own}")
    assert f"x.npy holds {own} and runs as {converted}, which keeps every value; --type {own}" in plain.stderr
    assert "holds" not in asked.stderr
    for done, type in ((plain, converted), (asked, own)):
        assert {name.split("/")[3] for name in done.stdout.split() if name.startswith(workload)} == {type}


@pytest.mark.parametrize(
    ("dtype", "line"),
    [
        ("u1", "x.npy holds u8 and runs as i32, which keeps every value"),
        ("f2", "x.npy holds f16 and runs as f32, which keeps every value; --type f16 runs it as it is"),
    ],
)
def test_a_conversion_has_one_line_whichever_workloads_lack_the_files_type(lanewarp, save, dtype, line):
    said = lanewarp("list", "--side=cpu", "--input", save("x.npy", np.arange(99).astype(dtype))).stderr
    assert [one for one in said.splitlines() if "holds" in one] == [f"lanewarp: {line}"]


def test_halves_are_added_as_numpy_adds_them_and_summed_in_f32(checksum, save):
    x, y = (np.random.default_rng(5).normal(size=(2, 3001)) * 100).astype(np.float16)
    files = (f"--input=x={save('x.npy', x)}", f"--input=y={save('y.npy', y)}")
    assert checksum("--workload=add", "--type=f16", *files) == (x + y).astype(float).sum()
    ones = save("ones.npy", np.ones(5001, np.float16))  # in f16 the sum would stall at 2048
    assert checksum("--workload=reduce", "--type=f16", "--input", ones) == 5001


def test_integers_past_a_doubles_digits_stay_exact_in_i64(checksum, save, lanewarp):
    values = np.asfortranarray([[2**62 + 5, -(2**62)], [2**63 - 1, -(2**63) + 3]])
    assert checksum("--workload=reduce", "--type=i64", "--input", save("x.npy", values)) == 7
    assert "give --type i64" in lanewarp("--input=x.npy", status=2).stderr


def test_a_users_version_is_checked_beside_ours(lanewarp, tmp_path):
    (tmp_path / "mine.cpp").write_text("""
        #include <cstddef>
        template <class Key> void histogram(size_t n, const Key* keys, int* counts, size_t bins) {
          for (size_t bin = 0; bin < bins; ++bin) counts[bin] = 0;
          for (size_t i = 0; i < n; ++i) ++counts[keys[i]];
        }
        long compact(size_t n, const float* x, float* out, float threshold) {
          long count = 0;
          for (size_t i = 0; i < n; ++i) if (x[i] >= threshold) out[count++] = x[i];
          return count;
        }
        void spmv(size_t, const int* indptr, const int* indices, const double* a, const double* x, double* y,
                  size_t rows) {
          for (size_t r = 0; r < rows; ++r) {
            y[r] = 0;
            for (int k = indptr[r]; k < indptr[r + 1]; ++k) y[r] += a[k] * x[indices[k]];
          }
        }""")
    done = lanewarp("verify", "--with=mine.cpp", "--variant=mine", "--size=5003", "--side=cpu", status=1)
    assert {"histogram: mine", "spmv: mine"} <= set(done.stdout.splitlines())
    assert {line.split("/")[0][-7:] for line in done.stderr.splitlines() if "WRONG" in line} == {"compact"}


def test_a_users_loop_keeps_the_name_and_the_axis_that_a_workload_has_too(lanewarp, tmp_path):
    polynomial = (Path(__file__).resolve().parents[2] / "examples/polynomial.hpp").read_text()
    (tmp_path / "stencil.hpp").write_text(polynomial.replace("degree", "bins"))
    done = lanewarp("try", "stencil.hpp", "list", "--side=cpu", "--bins=0", "--benchmark_filter=-probe")
    assert all(name.startswith("stencil/cpu/") and "/bins:0/" in name for name in done.stdout.split())
    assert done.stdout


def test_advice_moves_what_is_kept_a_fixed_table_and_a_resident_matrix_whole(lanewarp, tmp_path):
    chosen = ("--workload=histogram,compact,spmv", "--type=f32,i32", "--size=1000,2000", "--selectivity=0.1")
    lanewarp(*BRIEF, *chosen, "--variant=scalar", "--out=r.json")
    run = results.load(tmp_path / "r.json")

    def at_10000(workload):
        case = run.select(workload=workload, n=2000)[0]
        return {array.role: count for array, count in link.array_bytes(run, case, 10_000).items()}

    assert at_10000("histogram") == pytest.approx({"keys": 40_000, "counts": 1024})
    assert at_10000("compact") == pytest.approx({"x": 40_000, "out": 4000}, rel=0.02)
    matrix = {"indptr": 8000, "indices": 40_000, "matrix": 40_000}
    assert at_10000("spmv") == pytest.approx(matrix | {"x": 8000, "y": 8000}, rel=0.01)
    product = run.select(workload="spmv")[0]
    assert link.share_still_moved(run, product, 10_000, ["matrix"]) == pytest.approx(16 / 104, rel=0.01)


def test_real_matrices_give_what_scipy_gives(checksum, save):
    folder = Path(os.environ.get("LANEWARP_DATA", "absent")) / "matrices"
    if not folder.is_dir():
        pytest.skip("LANEWARP_DATA names no folder with SuiteSparse's matrices")
    for name in ("bcsstk13", "cryg2500", "karate"):
        matrix = scipy.io.mmread(folder / f"{name}.mtx", spmatrix=False)
        x = np.random.default_rng(6).random(matrix.shape[1])
        found = checksum(f"--input=matrix={folder / name}.mtx", f"--input=x={save('x.npy', x)}")
        assert found == pytest.approx((matrix @ x).sum())
