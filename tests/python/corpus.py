"""The sound functions of tests/functions, each with the options that its comment gives."""

import re
from pathlib import Path

from lanewarp.trying.texts import FILES

FOLDER = Path(__file__).resolve().parents[1] / "functions"

SOUND = {
    name: [str(file), "--function", name, f"-I{FOLDER / 'include'}", *options.split()]
    for file in sorted(FOLDER.glob("*.c*"))
    for options, name in re.findall(r"try:(.*?)(?: \*/)?\n[^(]*?(\w+)\(", file.read_text())
}


def on_the_cpu(port):
    """A port's text as C++, in which one thread runs each kernel."""
    templates = [
        *(FILES / name for name in ("ranges.hpp", "arrays.hpp", "operators.hpp")),
        FOLDER / "serial_kernels.hpp",
    ]
    text = "".join(path.read_text() for path in templates) + port.rpartition("}  // namespace lanewarp")[2]
    text = re.sub(r"<<<.*?>>>\(", "(", text)
    entry = re.search(r"using port::(?:\w+::)*(\w+);", text)[1]
    text = re.sub(rf"(void {entry}\(.*cudaStream_t stream)\) {{", r"\1 = nullptr) {", text)
    return "using cudaStream_t = void*;\n#define __global__\n#define __device__\n#define __host__\n" + text
