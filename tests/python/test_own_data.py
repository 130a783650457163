"""`inspect` and `--input`, with files that NumPy and SciPy wrote."""

import csv
import gzip
import io
import json

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from numpy.lib import format as npy

from lanewarp import results

BRIEF = ("--side=cpu", "--benchmark_min_time=1x", "--benchmark_repetitions=1", "--benchmark_filter=-probe")


@pytest.fixture
def save(tmp_path):
    def write(name, array, version=None):
        with (tmp_path / name).open("wb") as file:
            npy.write_array(file, np.asanyarray(array), version)
        return name

    return write


@pytest.fixture
def inspect(lanewarp):
    return lambda *arguments: json.loads(
        lanewarp("inspect", *arguments, "--json").stdout, parse_constant=pytest.fail
    )


@pytest.fixture
def bench(lanewarp, tmp_path):
    def run(*arguments):
        lanewarp(*BRIEF, *arguments, "--out=r.json")
        json.loads((tmp_path / "r.json").read_text(), parse_constant=pytest.fail)
        return results.load(tmp_path / "r.json")

    return run


def checksums(run):
    return {case.counters["checksum"] for case in run.cases}


def hash_of(entry):
    return entry["name"].rpartition(":")[2]


def test_every_numpy_type_order_and_version_gives_the_values_in_c_order(save, inspect):
    random = np.random.default_rng(1)
    kept = dict.fromkeys(("?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"), "i32")
    kept |= {"f2": "f32", "f4": "f32", "f8": "f64", "g": "f64"}
    for code, type in kept.items():
        files = []
        for k, (shape, order, ends) in enumerate(
            [
                ((), "C", "<"),
                ((7,), "F", ">"),
                ((3, 1, 4, 5), "F", "<"),
                ((300, 301), "F", ">"),
                ((4, 5), "C", ">"),
            ]
        ):
            values = random.integers(0 if code[0] in "u?" else -128, 128, shape) / (8 if type != "i32" else 1)
            array = np.array(values, np.dtype(code).newbyteorder(ends), order=order)
            files += [
                save(f"{k}.npy", array, (k % 3 + 1, 0)),
                save(f"{k}-flat.npy", array.ravel().astype(float)),
            ]
        entries = inspect(*files)
        assert {entry["type"] for entry in entries[::2]} == {type}
        assert list(map(hash_of, entries[::2])) == list(map(hash_of, entries[1::2])), code
        expected = array.size, array.min(), array.max(), array.astype(float).sum()
        assert tuple(entries[-2][key] for key in ("count", "min", "max", "sum")) == expected


def test_every_half_precision_value_is_kept(save, inspect):
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    half, single = inspect(save("half.npy", halves), save("single.npy", halves.astype(np.float32)))
    assert hash_of(half) == hash_of(single)
    assert (half["nan"], half["infinite"], half["min"], half["sum"]) == (2046, 2, None, None)


def test_the_same_values_have_the_same_hash_in_any_format_and_no_others_do(save, inspect, tmp_path):
    values = np.array([3, 1, 2], np.int32)
    (tmp_path / "a.npy.gz").write_bytes(gzip.compress((tmp_path / save("a.npy", values)).read_bytes()))
    (tmp_path / "a.txt").write_text("4\n2\n3\n")
    values.tofile(tmp_path / "a.bin")
    (first,) = inspect("a.npy")
    others = [*inspect("a.npy.gz"), *inspect("a.txt", "--index-base=1"), *inspect("a.bin", "--type=i32")]
    assert set(map(hash_of, others)) == {hash_of(first)}
    assert hash_of(inspect(save("b.npy", values[::-1]))[0]) != hash_of(first)


def test_inspect_has_an_entry_for_each_array_and_explains_indices(lanewarp, save, inspect, tmp_path):
    (tmp_path / "t.csv").write_text("name,a,b\nu,1,0.5\nv,2,-1\n")
    assert [(e["type"], e["sum"], "locality" in e) for e in inspect("t.csv")] == [
        ("i32", 3, True),
        ("f64", -0.5, False),
    ]
    (tmp_path / "p.json").write_text(
        '[{"pattern": [0, 5], "delta": 2, "count": 100}, {"pattern": [1], "count": 1}]'
    )
    assert [(e["count"], e["sum"], e["table_size"]) for e in inspect("p.json")] == [
        (200, 20300, 204),
        (1, 1, 2),
    ]
    assert "local, so" in lanewarp("inspect", save("near.npy", np.arange(10**5))).stdout
    assert (
        "scattered"
        in lanewarp("inspect", save("far.npy", np.random.default_rng(1).permutation(10**6))).stdout
    )


@pytest.mark.parametrize("symmetry", ["general", "symmetric"])
def test_a_gzipped_matrix_gives_the_accesses_of_its_product(bench, save, tmp_path, symmetry):
    random = np.random.default_rng(2)
    matrix = scipy.sparse.random_array((60, 60), density=0.1, rng=random)
    matrix = (matrix + matrix.T if symmetry == "symmetric" else matrix).tocsr().sorted_indices()
    scipy.io.mmwrite(text := io.BytesIO(), matrix, symmetry=symmetry)
    (tmp_path / "m.mtx.gz").write_bytes(gzip.compress(text.getvalue()))
    table = random.integers(0, 1000, 60)
    run = bench("--input=m.mtx.gz", f"--input=table={save('t.npy', table)}")
    assert {(case.workload, case.type, case.n) for case in run.cases} == {("gather", "i32", matrix.nnz)}
    assert checksums(run) == {table[matrix.indices].sum()}


def test_the_checksum_of_each_workload_is_what_numpy_gives(bench, save):
    random = np.random.default_rng(3)
    x, y, z = (random.integers(-8, 24, 1000).astype(np.float32) / 4 for _ in range(3))
    indices = random.integers(0, 1000, 300)
    given = {
        role: f"--input={role}={save(f'{role}.npy', array)}"
        for role, array in {"x": x, "y": y, "z": z, "table": x, "indices": indices}.items()
    }
    for workload, roles, expected in [
        ("reduce", "x", x.sum()),
        ("scan", "x", x.cumsum(dtype=float).sum()),
        ("add", "x y", (x + y).sum()),
        ("cond_add", "x y z", np.where(x > 3, y + z, y).sum()),
        ("gather", "table indices", x[indices].sum()),
    ]:
        run = bench(f"--workload={workload}", *(given[role] for role in roles.split()))
        assert checksums(run) == {expected}
        assert {case.type for case in run.cases} == {"f32"}


@pytest.mark.parametrize(
    ("arguments", "workloads", "types", "n"),
    [
        ("--input=real.npy", "reduce scan", "f32", 4),
        ("--input=whole.npy", "reduce scan gather", "i32 f32 f64", 4),
        ("--input=counts.npy", "reduce scan", "i32", 2),
        ("--input=whole.npy --index-base=1", "gather", "f32 f64", 4),
        ("--input=x=real.npy", "reduce cond_add add scan", "f32", 4),
        ("--input=x=real.npy --input=y=whole.npy", "cond_add add", "f32", 4),
        ("--input=x=real.npy --input=z=huge.npy", "cond_add", "f64", 4),
        ("--input=real.npy --workload=gather --size=99", "gather", "f32", 99),
        ("--input=real.npy --workload=reduce --type=f32,f64", "reduce", "f32 f64", 4),
        ("--input=t.csv --column=b --workload=scan --type=f32", "scan", "f32", 2),
    ],
)
def test_the_files_choose_workloads_type_and_size(lanewarp, save, tmp_path, arguments, workloads, types, n):
    save("real.npy", np.float32([0.5, 1.5, 2.5, 3.5]))
    save("whole.npy", [4, 1, 2, 3])
    save("counts.npy", [14 * 10**8, 7])
    save("huge.npy", [2**40 + 1] * 4)
    (tmp_path / "t.csv").write_text("a,b\n1,0.1\n2,0.2\n")
    names = [name.split("/") for name in lanewarp("list", *BRIEF, *arguments.split()).stdout.split()]
    assert {name[0] for name in names} == set(workloads.split())
    assert {name[3] for name in names} == set(types.split())
    assert {name[4] for name in names} == {f"n:{n}"}


@pytest.mark.parametrize("columns", [("--column=a", "--column=3"), ("--column=y=c/d", "--column=x=a")])
def test_columns_of_one_table_feed_several_roles(bench, tmp_path, columns):
    (tmp_path / "t.csv").write_text("a;b;c/d\n1,5;7;10\n2;8;20\n")
    run = bench("--workload=add", "--input=x=t.csv", "--input=y=t.csv", *columns)
    assert checksums(run) == {33.5}
    assert [part[:-9] for part in run.cases[0].axes["input"].split("+")] == ["t.csv:a", "t.csv:c_d:y"]


@pytest.mark.parametrize(
    ("x", "selectivity", "warned"),
    [([1, 4, 5, 3], 0.5, False), ([1, 2, 3, np.nan], 0, True), ([4, np.inf], 1, True)],
)
def test_the_real_selectivity_is_reported(bench, save, x, selectivity, warned):
    run = bench("--workload=cond_add", f"--input=x={save('x.npy', x)}")
    assert {case.counters["selectivity"] for case in run.cases} == {selectivity}
    assert "selectivity" not in run.cases[0].axes
    assert any(f"the selectivity is {selectivity}" in warning for warning in run.warnings) == warned


def test_the_console_and_the_report_show_that_selectivity(lanewarp, save, tmp_path):
    done = lanewarp(
        *BRIEF, "--workload=cond_add", f"--input=x={save('x.npy', [1.0, 4, 2, 3])}", "--out=r.json"
    )
    assert "selectivity 0.25" in done.stdout
    lanewarp("report", "r.json", "--out=page")
    assert "Its selectivity is 0.25." in (tmp_path / "page/index.html").read_text()
    with (tmp_path / "page/cases.csv").open() as table:
        assert {row["selectivity"] for row in csv.DictReader(table)} == {"0.25"}


@pytest.mark.parametrize(
    ("workload", "roles", "wraps"),
    [
        ("reduce", "x", False),
        ("scan", "x", True),
        ("add", "xy", True),
        ("cond_add", "yz", True),
        ("cond_add", "xy", False),
    ],
)
def test_a_result_that_can_wrap_gets_a_warning(lanewarp, save, workload, roles, wraps):
    save("a.npy", [2 * 10**9, 2 * 10**9, -2 * 10**9])
    done = lanewarp("list", f"--workload={workload}", *(f"--input={role}=a.npy" for role in roles))
    assert ("it wraps" in done.stderr) == wraps


def test_raw_files_may_each_have_their_type(bench, tmp_path):
    np.float32([0.5, 2, 4]).tofile(tmp_path / "table.bin")
    np.int64([2, 2, 0]).tofile(tmp_path / "i.bin")
    assert checksums(
        bench("--input=table=table.bin", "--input=indices=i.bin", "--type=f32", "--raw-type=indices=i64")
    ) == {8.5}


def test_special_values_are_data_and_get_a_note(bench, save):
    run = bench(f"--input=x={save('x.npy', np.float32([1, np.nan, np.inf, 1e-40] * 99))}")
    assert not run.wrong
    assert "checksum" not in run.select(workload="reduce")[0].counters
    for note in ("99 denormal", "99 NaN and 99 infinite", "that of its launch"):
        assert any(note in warning for warning in run.warnings)
    wrapped = bench("--workload=reduce", f"--input={save('large.npy', np.full(2**18, 2**20))}").warnings
    assert any("it wraps" in warning for warning in wrapped)
    assert not any("launch" in warning for warning in wrapped)


@pytest.mark.parametrize(
    ("array", "arguments", "message"),
    [
        ([0, -1], "indices=a.npy", "a.npy: element 1: -1 is a negative index"),
        ([1, 0], "indices=a.npy --index-base=1", "element 1: 0 is below the first index"),
        ([0, 0.5, 1], "a.npy --workload=gather", "element 1: 0.5 is no index"),
        ([0, np.nan], "indices=a.npy", "element 1: nan is no index"),
        ([2**32 + 1], "indices=a.npy", "element 0: 4294967297 is past the 2^31 entries"),
        (
            [1, 3],
            "indices=a.npy --input=table=three.npy",
            "element 1: 3 is past the table, which has 3 entries; if",
        ),
        ([0, 10], "indices=a.npy --table-size=10", "element 1: 10 is past the table"),
        ([0], "indices=i.txt --table-size=5", "i.txt: line 4: 7 is past the table"),
        ([1, 2], "x=a.npy --input=y=three.npy", "a.npy has 2 values and three.npy has 3"),
        ([1, 0.1], "a.npy --type=f32", "element 1: 0.1 would change as f32"),
        ([2**24 + 1], "x=a.npy --type=f32", "16777217 would change as f32"),
        ([2**53 + 1], "a.npy", "element 0: no type keeps 9007199254740993"),
        (np.array([1, None]), "a.npy", "a.npy: it is an object array"),
        ([1j], "a.npy", "complex"),
        (["text"], "a.npy", "neither an integer nor a float"),
        (np.zeros(2, "f4,i4"), "a.npy", "structured"),
        (np.zeros((3, 0)), "a.npy", "holds no values"),
        ([1], "w=a.npy", "'w' is not a role; valid: indices, keys, matrix, table, x, y, z"),
        ([1], "a.npy --workload=cond_add", "write --input ROLE=FILE; valid roles: cond_add (x, y, z)"),
        ([1], "z=a.npy --workload=add", "no selected workload reads 'z'"),
        ([1], "a.npy --size=5", "a.npy sets the size"),
        ([1], "a.npy --column=1", "for 0 table(s)"),
    ],
)
def test_bad_data_is_refused_with_file_place_and_cause(lanewarp, save, tmp_path, array, arguments, message):
    save("a.npy", array)
    save("three.npy", [1.5, 2, 3])
    (tmp_path / "i.txt").write_text("index\n0\n\n7\n")
    assert message in lanewarp(*BRIEF, "--out=r.json", "--input", *arguments.split(), status=2).stderr
    assert not (tmp_path / "r.json").exists()


def test_a_file_cut_anywhere_is_refused(lanewarp, save, tmp_path):
    whole = (tmp_path / save("a.npy", np.arange(100.0))).read_bytes()
    packed = gzip.compress(whole)
    for content in (
        *(whole[:k] for k in (3, 9, 60, 128, 927)),
        packed[:40],
        packed[:-4],
        gzip.compress(whole[:-8]),
    ):
        (tmp_path / "cut.npy").write_bytes(content)
        assert "cut.npy: the" in (message := lanewarp("inspect", "cut.npy", status=2).stderr)
        assert "truncated" in message


def test_a_gzipped_file_with_one_changed_value_is_refused(lanewarp, tmp_path):
    stored = gzip.compress(b"11\n22\n33\n", compresslevel=0, mtime=0)
    (tmp_path / "a.txt.gz").write_bytes(stored.replace(b"22", b"72"))
    assert "damaged" in lanewarp("inspect", "a.txt.gz", status=2).stderr


@pytest.mark.parametrize(
    ("pack", "message"),
    [(bytes, "promises 1000000000000000 values"), (gzip.compress, "too large for memory")],
)
def test_a_header_that_promises_too_much_is_refused(lanewarp, tmp_path, pack, message):
    npy.write_array_header_1_0(
        header := io.BytesIO(), {"descr": "<f8", "fortran_order": False, "shape": (10**15,)}
    )
    (tmp_path / "a.npy").write_bytes(pack(header.getvalue()))
    assert message in lanewarp("inspect", "a.npy", status=2).stderr
