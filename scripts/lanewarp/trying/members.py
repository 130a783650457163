"""`--input ROLE=FILE:MEMBER`: an array of a .npz file, or one of a sparse matrix in CSR form."""

import zipfile
from pathlib import Path
from typing import Any

from lanewarp.errors import InputError
from lanewarp.trying import cache
from lanewarp.trying.request import Request

_OF_A_MATRIX = ("indptr", "indices", "data")


def _arrays(file: Path) -> dict[str, Any]:
    # Imported here, since a run without such an input should start at once.
    import numpy as np
    import scipy.io
    import scipy.sparse

    if zipfile.is_zipfile(file):
        with np.load(file) as archive:
            if not {"format", "shape", "data"} <= archive.keys():
                return {name: archive[name] for name in archive}
        matrix = scipy.sparse.load_npz(file)
    else:
        matrix = scipy.io.mmread(file)
    matrix = scipy.sparse.csr_array(matrix)
    matrix.sort_indices()
    return {name: getattr(matrix, name) for name in _OF_A_MATRIX}


def _extracted(file: Path, member: str) -> Path:
    """As a .npy file whose name is FILE:MEMBER, which is what the cases and the result file then say."""

    def make(folder: Path) -> list[str]:
        import numpy as np

        try:
            arrays = _arrays(file)
        except (ValueError, OSError, EOFError, OverflowError, MemoryError, zipfile.BadZipFile) as error:
            raise InputError(
                f"{file}: it is neither a sound .npz nor a Matrix Market file: {error}"
            ) from None
        for k, (name, values) in enumerate(arrays.items()):
            (folder / str(k)).mkdir()
            flat = values.ravel()
            with (folder / str(k) / f"{file.name}:{name.replace('/', '_')}").open("wb") as out:
                np.save(out, flat.view(flat.real.dtype) if flat.dtype.kind == "c" else flat)
        return []

    folder = cache.entry(["members", file.name, cache.sha256(file)], make)
    found = {path.name.removeprefix(f"{file.name}:"): path for path in sorted(folder.glob("*/*"))}
    if member.replace("/", "_") not in found:
        raise InputError(f"{file} has no '{member}'; valid: {', '.join(found)}")
    return found[member.replace("/", "_")]


def with_members_extracted(request: Request) -> list[str]:
    """The program's arguments."""
    rest = list(request.rest)
    for k, value in request.given("--input"):
        role, equals, named = (
            value.partition("=") if "=" in value and not Path(value).exists() else ("", "", value)
        )
        file, _, member = named.rpartition(":")
        if not Path(named).exists() and Path(file).is_file():
            rest[k] = f"{rest[k].removesuffix(value)}{role}{equals}{_extracted(Path(file), member)}"
    return rest
