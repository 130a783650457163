"""Energy from a file's windows, and the machine's description."""

import pytest

from lanewarp import cli, to_frame
from lanewarp.analysis import energy
from lanewarp.errors import InputError
from lanewarp.report import citation
from lanewarp.report.energy import energy_table
from synthetic import CPU, GPU, cpu, gpu, load, make_document, make_run, write

N = 2**20
ON_CPU, ON_DEVICE, FROM_HOST = cpu("add", N), gpu("add", N), gpu("add", N, scope="pinned")


def window(name, calls, **watts):
    return {
        "name": name,
        "seconds": 2,
        "calls": calls,
        **{f"{side}_joules": 2 * w for side, w in watts.items()},
    }


def document(*windows):
    times = dict.fromkeys((ON_CPU, ON_DEVICE, FROM_HOST), 1e-4)
    return make_document(times, energy={"cpu_zones": [], "windows": list(windows)})


BOTH = (
    window("idle", 0, cpu=20, gpu=30),
    *(window(ON_CPU, calls, cpu=100) for calls in (1990, 2010)),
    *[window(ON_DEVICE, 20_000, cpu=50, gpu=200)] * 2,
    *[window(FROM_HOST, 2000, cpu=60, gpu=90)] * 2,
)


def test_a_gpu_case_counts_the_waiting_host_and_that_can_decide():
    table = energy_table(load(document(*BOTH)))
    assert [row[2:] for row in table.rows] == [
        ["CPU", "0.1", "95.4 (94.9 to 95.8)", "100", "", ""],
        ["GPU call", "0.025", "23.8 (23.8 to 23.8)", "50.0", "200", "GPU, 4.00 times"],
        ["GPU pinned, pipelined", "0.15", "143 (143 to 143)", "60.0", "90.0", "CPU, 1.50 times"],
    ]
    assert "While idle, the CPU 20.0 W and the GPU 30.0 W" in table.note


@pytest.mark.parametrize(
    ("watts", "verdict"),
    [
        ((89, 89), "gpu"),
        ((92, 92), "unclear"),
        ((50, 95), "unclear"),
        ((50,), "unclear"),
        ((112, 120), "cpu"),
    ],
)
def test_a_side_is_named_only_if_every_window_is_clearly_lower(watts, verdict):
    windows = [window(ON_CPU, 1000, cpu=100)] * 2 + [
        window(ON_DEVICE, 1000, cpu=10, gpu=w - 10) for w in watts
    ]
    assert energy.more_frugal(*energy.metered(load(document(*windows)))) == verdict


def test_without_the_hosts_meter_no_side_is_named():
    """Even where the CPU's own case has a reading."""
    table = energy_table(load(document(*[window(ON_CPU, 10, cpu=99), window(ON_DEVICE, 1000, gpu=5)] * 2)))
    assert "more frugal" not in table.header
    assert "lacks the waiting host" in table.note


def test_a_gpu_case_whose_card_was_not_read_has_no_energy():
    assert energy.metered(load(document(window(ON_DEVICE, 1000, cpu=5)))) == []


def test_the_frame_has_joules_for_the_metered_cases():
    run = make_run({ON_CPU: 1e-4, ON_DEVICE: 1e-4}, {ON_DEVICE: {"joules": 0.5, "gpu_joules": 0.5}})
    assert to_frame(run).set_index("side")["joules"].fillna(0).to_dict() == {"cpu": 0, "gpu": 0.5}


def test_a_window_without_calls_is_refused():
    with pytest.raises(InputError, match="energy window"):
        load(document(window(ON_CPU, 0, cpu=5)))


@pytest.mark.parametrize("windows", [BOTH, ()])
def test_the_report_has_the_chart_and_the_table_only_with_energy(tmp_path, capsys, windows):
    result = write(tmp_path / "r.json", document(*windows))
    assert cli.main(["report", str(result), "--out", str(tmp_path), "--formats", "svg"]) == 0
    assert (tmp_path / "charts/energy.svg").exists() == bool(windows)
    assert ("GPU, 4.00 times" in capsys.readouterr().out) == bool(windows)


def test_a_hybrid_cpu_and_an_integrated_gpu_are_described_as_they_are():
    l3 = {
        "level": 3,
        "bytes": 16 << 20,
        "instances": 2,
        "sizes": [16 << 20, 8 << 20],
        "first_threads": [0, 4],
    }
    identity = {"family": 26, "model_number": 36, "microarchitecture": "Zen 5", "virtual": False}
    described = document()
    machine = described["lanewarp"]["machine"]
    machine |= {"cpu": CPU | identity | {"cores": 12, "caches": [l3]}, "gpu": GPU | {"pin_rate": 0}}
    run = load(described)
    assert [run.cpu.capacity(3, threads) >> 20 for threads in (1, 4, 5, 24)] == [16, 16, 24, 24]
    assert dict(citation.hardware(run)) == {
        "CPU": "Test CPU, Zen 5 (family 26 model 36), 12 cores, avx512, L3 16 MiB + 8 MiB",
        "GPU": "Test GPU, 100 SMs, L2 48 MiB, driver 500.1",
    }
    machine["cpu"]["virtual"] = True
    machine["gpu"] |= {"pcie_generation": 4, "pcie_width": 8}
    facts = dict(citation.hardware(load(described)))
    assert "virtualised as Zen 5" in facts["CPU"]
    assert "PCIe 4.0 x8" in facts["GPU"]
