"""Members, columns and roles, with the files that NumPy, SciPy and pandas write."""

import io
import json
import subprocess
import zipfile

import numpy as np
import pytest
import scipy.io
import scipy.sparse

BRIEF = ("--side=cpu", "--variant=auto", "--threads=1", "--benchmark_dry_run", "--benchmark_filter=-probe")


@pytest.fixture
def hashes(lanewarp):
    """Of the values, in their order."""

    def of(*arguments):
        entries = json.loads(lanewarp("inspect", *arguments, "--json").stdout)
        return [entry["name"].rpartition(":")[2] for entry in entries]

    return of


@pytest.fixture
def hashes_of_arrays(hashes, tmp_path):
    def of(*arrays):
        for k, array in enumerate(arrays):
            np.save(tmp_path / f"expected-{k}.npy", array)
        return hashes(*(f"expected-{k}.npy" for k in range(len(arrays))))

    return of


@pytest.fixture
def checksums(lanewarp):
    def of(*arguments):
        rows = json.loads(lanewarp(*BRIEF, *arguments, "--out=-").stdout)["benchmarks"]
        return {row["name"].partition("/")[0]: row.get("checksum") for row in rows}

    return of


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_the_arrays_of_an_npz_file_take_their_roles(checksums, lanewarp, tmp_path, save):
    x, y, z = np.float32([[1, 4, 5], [10, 20, 30], [1, 2, 3]])
    save(tmp_path / "a.npz", x=x, y=y, z=z, größe=x + 1, note="text")
    assert checksums("--input=a.npz") == {"cond_add": 65}
    assert checksums("--input=a.npz", "--workload=add") == {"add": 70}
    assert checksums("--input=x=a.npz:z", "--input=a.npz", "--workload=add") == {"add": 66}
    assert checksums("--input=y=a.npz", "--input=x=a.npz:größe", "--workload=add") == {"add": 73}
    assert checksums("--input=a.npz", "--column=z", "--workload=reduce") == {"reduce": 6}
    done = lanewarp("inspect", "a.npz")
    assert done.stdout.count("format") == 4
    assert "left out a.npz:note: its type '<U4' is neither" in done.stderr
    assert "no 'w'; valid: x, y, z, größe, note" in lanewarp("inspect", "a.npz:w", status=2).stderr


def test_unnamed_arrays_need_a_member_unless_there_is_one(checksums, lanewarp, tmp_path):
    np.savez(tmp_path / "one.npz", [1.5, 2])
    np.savez(tmp_path / "a:b.npz", [1.5], [2.5])
    assert checksums("--input=one.npz")["reduce"] == 3.5
    assert checksums("--input=x=a:b.npz:arr_1")["reduce"] == 2.5
    assert "FILE:MEMBER; valid: arr_0, arr_1" in lanewarp("--input=a:b.npz", status=2).stderr
    recorded = lanewarp(*BRIEF, f"--input=x={tmp_path}/a:b.npz:arr_1", "--out=-").stdout
    assert "--input=x=a:b.npz:arr_1" in recorded
    assert str(tmp_path) not in recorded


def test_an_archive_may_come_through_a_pipe(program):
    np.savez_compressed(content := io.BytesIO(), a=[1, 2], b=[5, 6])
    command = [program, "inspect", "--json", "/dev/stdin:b"]
    done = subprocess.run(command, input=content.getvalue(), capture_output=True, check=True)
    assert [entry["sum"] for entry in json.loads(done.stdout)] == [11]


def test_a_changed_value_in_an_npz_file_is_refused(lanewarp, tmp_path):
    np.savez(content := io.BytesIO(), x=[1.0], y=np.frombuffer(b"abcdefgh", np.uint8))
    (tmp_path / "a.npz").write_bytes(content.getvalue().replace(b"abcdefgh", b"abcdefgg"))
    for name in ("a.npz", "a.npz:y"):
        assert "damaged" in lanewarp("inspect", name, status=2).stderr


@pytest.mark.parametrize(
    "form", ["csr", "csc", "coo", "bsr", "dia", "general", "symmetric", "skew-symmetric"]
)
def test_a_sparse_matrix_gives_its_csr_arrays_from_any_form(hashes, hashes_of_arrays, tmp_path, form):
    matrix = scipy.sparse.random_array((12, 12 if "symm" in form else 18), density=0.2, rng=5)
    if form in ("general", "symmetric", "skew-symmetric"):
        matrix = matrix if form == "general" else matrix + matrix.T * (1 if form == "symmetric" else -1)
        scipy.io.mmwrite(tmp_path / (name := "m.mtx"), matrix, symmetry=form)
    else:
        matrix = matrix.tobsr((2, 3)) if form == "bsr" else matrix.asformat(form)
        scipy.sparse.save_npz(tmp_path / (name := "m.npz"), matrix)
    csr = matrix.tocsr().sorted_indices()
    assert hashes(name, f"{name}:indices", f"{name}:indptr", f"{name}:data") == hashes_of_arrays(
        csr.indices, csr.indices, csr.indptr, csr.data
    )


def test_a_sparse_matrix_is_the_indices_of_a_gather(checksums, lanewarp, tmp_path):
    scipy.sparse.save_npz(tmp_path / "m.npz", scipy.sparse.csr_array([[1, 0, 2], [0, 3, 0], [4, 0, 5]]))
    np.save(tmp_path / "t.npy", [1, 10, 100])
    assert checksums("--input=m.npz", "--input=table=t.npy") == {"gather": 212}
    assert checksums("--input=x=m.npz:data", "--workload=reduce") == {"reduce": 15}
    assert "FILE:data" in lanewarp("--input=x=m.npz", status=2).stderr


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"indices": [0, 2]}, "indices: element 1: 2 is not a whole number from 0 to under 2"),
        ({"indptr": [0, 2, 1]}, "indptr: it does not fit"),
        ({"indptr": [0, 1]}, "indptr: it does not fit"),
        ({"data": [1.0]}, "indices: it does not fit"),
        ({"format": b"lil"}, "its format 'lil' is not known"),
        ({"format": b"coo"}, "lacks its 'row'"),
        ({"shape": [2]}, "not a matrix"),
    ],
)
def test_a_sparse_matrix_whose_arrays_disagree_is_refused(lanewarp, tmp_path, change, message):
    sound = {"format": b"csr", "shape": [2, 2], "data": [1.0, 2], "indices": [0, 1], "indptr": [0, 1, 2]}
    np.savez(tmp_path / "m.npz", **sound | change)
    assert message in lanewarp("inspect", "m.npz", status=2).stderr


@pytest.mark.parametrize("order", "CF")
def test_a_column_of_a_matrix_counts_from_1(hashes, hashes_of_arrays, lanewarp, tmp_path, order):
    matrix = np.asarray(np.random.default_rng(1).integers(0, 999, (20_000, 7)), order=order)
    np.save(tmp_path / "m.npy", matrix)
    np.savez(tmp_path / "m.npz", m=matrix, other=[1])
    found = hashes("m.npy", "m.npy:1", "m.npz:m:3", "m.npz:m", "--column=7")
    assert found == hashes_of_arrays(*matrix.T[[6, 0, 2, 6]])
    for column in ("0", "8", "price"):
        assert "count from 1 to 7" in lanewarp("inspect", "m.npy", f"--column={column}", status=2).stderr


def test_a_matrix_stays_whole_where_a_text_table_takes_the_column(checksums, tmp_path):
    np.save(tmp_path / "m.npy", [[1, 2], [3, 4]])
    (tmp_path / "t.csv").write_text("a,b\n0,3\n1,3\n")
    given = ("--input=table=m.npy", "--input=indices=t.csv")
    assert checksums(*given, "--column=2") == {"gather": 8}
    assert checksums(*given, "--column=table=2", "--column=a") == {"gather": 6}


def test_headers_that_are_roles_need_no_column(checksums, tmp_path):
    (tmp_path / "t.csv").write_text("id,x,y,z\n1,1,10,1\n2,4,20,2\n3,5,30,3\n")
    (tmp_path / "y.csv").write_text("y\n1\n2\n3\n")
    assert checksums("--input=t.csv") == {"cond_add": 65}
    assert checksums("--input=t.csv", "--workload=reduce") == {"reduce": 10}
    assert checksums("--input=x=t.csv", "--input=y.csv", "--workload=add") == {"add": 16}
    assert checksums("--input=y.csv")["reduce"] == 6


def test_skipping_keeps_the_rows_together(checksums, lanewarp, tmp_path):
    (tmp_path / "t.csv").write_text("x,y\n1,10\n,20\n4,NA\n8,80\n")
    np.save(tmp_path / "y.npy", np.float32([100, 200, 400, 800]))
    np.save(tmp_path / "short.npy", [1, 2, 3])
    add = ("--workload=add", "--missing=skip")
    assert checksums(*add, "--input=t.csv") == {"add": 99}
    assert checksums(*add, "--input=x=t.csv:y", "--input=y=t.csv:x") == {"add": 99}
    assert checksums(*add, "--input=x=t.csv", "--input=y=y.npy") == {"add": 1313}
    assert checksums("--workload=reduce", "--missing=skip", "--input=t.csv") == {"reduce": 13}
    assert checksums("--workload=reduce", "--missing=nan", "--input=t.csv") == {"reduce": None}
    refusal = lanewarp(*add, "--input=x=t.csv", "--input=y=short.npy", status=2).stderr
    assert "t.csv:x has 4 rows and short.npy has 3" in refusal


def test_skipping_moves_nothing_that_indices_point_at(checksums, lanewarp, tmp_path):
    (tmp_path / "t.csv").write_text("table,indices\n10,1\n20,\n,0\n,1\n")
    assert checksums("--input=t.csv", "--missing=skip") == {"gather": 50}
    (tmp_path / "t.csv").write_text("table,indices\n10,1\n,0\n30,0\n")
    assert "would move the values" in lanewarp("--input=t.csv", "--missing=skip", status=2).stderr
    (tmp_path / "a.csv").write_text("a\n0.5\nNA\n1.5\n")
    unnamed = ("--workload=gather", "--input=a.csv", "--input=indices=t.csv", "--missing=skip")
    assert "would move the values" in lanewarp(*unnamed, status=2).stderr


def test_an_archive_that_says_it_unpacks_past_the_memory_is_refused_unread(lanewarp, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        np.lib.format.write_array_header_1_0(
            header := io.BytesIO(), {"descr": "<f8", "fortran_order": False, "shape": (2**47,)}
        )
        with archive.open("x.npy", "w", force_zip64=True) as member:
            member.write(header.getvalue())
            member._file_size += 2**50
    assert "it unpacks to 1 PiB or more" in lanewarp("inspect", "a.npz", status=2).stderr


def test_a_member_that_understates_its_size_is_refused(lanewarp, tmp_path):
    with (
        zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("x.txt", "w") as member,
    ):
        member.write(b"1\n" * 10**6)
        member._file_size = 100
    assert "damaged" in lanewarp("inspect", "a.zip", status=2).stderr
