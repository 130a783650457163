import pytest

from lanewarp import text
from lanewarp.analysis import limits
from lanewarp.analysis.bounds import cache_edges, memory_level
from lanewarp.report import citation
from lanewarp.stats import Estimate
from synthetic import CPU, cpu, gpu, load, make_document, make_run

MIB = 1 << 20
WORDS = MIB // 4


def on_cpu(kind, words):
    return cpu(f"probe/{kind}", words, "limit", type="i32")


def on_gpu(kind, words, scope="kernel"):
    return gpu(f"probe/{kind}", words, "limit", type="i32", scope=scope, transfer="copy")


# A fork and join of 2 us, and then for a working set of 1 MiB: 10 us to read, 40 to write, 20 to copy.
PROBES = {
    on_cpu("latency", 1): 2e-6,
    on_cpu("read", WORDS): 12e-6,
    on_cpu("write", WORDS): 42e-6,
    on_cpu("copy", WORDS // 2): 22e-6,
}


def floor_of(name, probes, counters=None, seconds=100e-6):
    run = make_run({**probes, name: seconds}, counters)
    return limits.floor(run, run.cases[-1])


def test_a_sum_is_bound_by_the_read_probe_at_its_working_set():
    probes = {**PROBES, on_cpu("read", 4 * WORDS): 192e-6}
    assert floor_of(cpu("reduce", WORDS), probes).seconds.value == pytest.approx(12e-6)
    assert floor_of(cpu("reduce", 2 * WORDS), probes).seconds.value == pytest.approx(22e-6)
    assert floor_of(cpu("reduce", 4 * WORDS), probes).seconds.value == pytest.approx(192e-6)
    assert floor_of(cpu("reduce", 8 * WORDS), probes).seconds.value == pytest.approx(382e-6)


def test_the_latency_is_counted_once_and_named_when_it_is_most_of_the_time():
    small = floor_of(cpu("reduce", WORDS // 100), PROBES, seconds=3e-6)
    assert (small.seconds.value, small.bound) == (pytest.approx(2.1e-6, rel=1e-3), "latency")
    assert floor_of(cpu("reduce", WORDS // 100), PROBES, seconds=5e-6).bound == "memory"


def test_a_loop_that_writes_takes_the_slowest_of_its_limits():
    assert floor_of(cpu("add", WORDS), PROBES).seconds.value == pytest.approx(42e-6)
    quick_writes = {**PROBES, on_cpu("write", WORDS): 14e-6}
    assert floor_of(cpu("add", WORDS), quick_writes).seconds.value == pytest.approx(32e-6)


def test_in_l1_loads_and_stores_do_not_share_a_limit():
    quick_writes = {**PROBES, on_cpu("write", WORDS): 14e-6}
    assert floor_of(cpu("add", WORDS // 16), quick_writes).seconds.value == pytest.approx(2e-6 + 20e-6 / 16)


def run_on(name, **described):
    """With quick writes, so that outside L1 the limit is that of loads and stores together."""
    document = make_document({**PROBES, on_cpu("write", WORDS): 14e-6, name: 100e-6})
    document["lanewarp"]["machine"]["cpu"] |= described
    return load(document)


GUESSED = [{"level": 0, "bytes": MIB, "instances": 8}]
TWO_CORES = [cache | {"instances": min(cache["instances"], 2)} for cache in CPU["caches"]]


@pytest.mark.parametrize(
    "described",
    [{"cores": 2, "caches": TWO_CORES}, {"caches": GUESSED}, {"caches": []}],
    ids=["threads share a core's L1", "the cache is a guess", "no cache is described"],
)
def test_only_the_l1_that_the_threads_have_counts(described):
    run = run_on(cpu("add", WORDS // 16), **described)
    assert limits.floor(run, run.cases[-1]).seconds.value == pytest.approx(2e-6 + 30e-6 / 16)


def test_a_guessed_cache_is_not_named_as_a_level():
    run = run_on(cpu("add", 64), caches=GUESSED)
    assert memory_level(run, run.cases[-1]) == "assumed cache"
    assert dict(citation.hardware(run))["CPU"].endswith(", assumed cache 8 x 1 MiB")


def test_an_in_place_loop_is_bound_by_the_in_place_probe():
    probes = {**PROBES, on_cpu("update", WORDS): 20e-6}
    counters = {on_cpu("update", WORDS): {"working_set": MIB}}
    assert floor_of(cpu("cond_add", WORDS), probes, counters).seconds.value == pytest.approx(38e-6)


def test_lines_that_are_not_needed_are_not_in_the_floor():
    name = cpu("cond_add", WORDS)
    only_x = {name: {"read_bytes": MIB, "written_bytes": 0, "working_set": MIB}}
    assert floor_of(name, PROBES, only_x).seconds.value == pytest.approx(12e-6)


def test_a_call_pays_its_own_launch_and_a_host_scope_the_link():
    probes = {
        on_gpu("latency", 1): 3e-6,
        on_gpu("latency", 1, "call"): 10e-6,
        on_gpu("read", WORDS): 4e-6,
        on_gpu("upload", WORDS, "pinned"): 20e-6,
        on_gpu("download", WORDS, "pinned"): 25e-6,
        on_gpu("duplex", WORDS, "pinned"): 30e-6,
    }
    assert floor_of(gpu("reduce", WORDS, scope="call"), probes).seconds.value == pytest.approx(11e-6)
    upload_bound = floor_of(gpu("reduce", WORDS, scope="pageable"), probes)
    assert (upload_bound.seconds.value, upload_bound.bound) == (pytest.approx(30e-6), "link")
    assert floor_of(gpu("scan", WORDS, scope="pinned"), probes).seconds.value == pytest.approx(40e-6)


def test_the_share_is_not_clamped_and_is_absent_without_probes():
    run = make_run({**PROBES, cpu("reduce", WORDS): 6e-6, cpu("reduce", WORDS, threads=1): 6e-6})
    assert limits.share_of_limit(run, run.cases[-2]).value == pytest.approx(2)
    assert limits.share_of_limit(run, run.cases[-1]) is None


def test_in_the_gpus_l2_reads_and_writes_overlap_and_a_map_pays_for_no_reduction():
    # Beyond a launch of 1 us, for 1 MiB: 1 us to read and 2 for the reduction, 1 to write, 3 to copy.
    probes = {
        on_gpu("latency", 1): 1e-6,
        on_gpu("read", 1): 3e-6,
        on_gpu("read", WORDS): 4e-6,
        on_gpu("write", WORDS): 2e-6,
        on_gpu("copy", WORDS // 2): 4e-6,
    }
    assert floor_of(gpu("add", WORDS, scope="kernel"), probes).seconds.value == pytest.approx(3e-6)
    assert floor_of(gpu("reduce", WORDS, scope="kernel"), probes).seconds.value == pytest.approx(4e-6)
    past_l2 = floor_of(gpu("add", 32 * WORDS, scope="kernel"), probes)
    assert past_l2.seconds.value == pytest.approx(97e-6)


@pytest.mark.parametrize(
    ("share", "written"),
    [
        ((1.25, 0.086, 332.1), "unclear"),
        ((0.2, 0.01, 0.3), "unclear"),
        ((0.8, 0.74, 1.43), "80% (74 to 143)"),
    ],
)
def test_a_share_whose_interval_says_nothing_is_not_given(share, written):
    assert text.share_with_interval(Estimate(*share)) == written


def test_a_cache_is_marked_where_the_threads_of_that_size_outgrow_it():
    # 4 bytes an element: one thread fills its L1 at 2^13, and eight fill their L2s at 2^21.
    run = make_run({cpu("reduce", 2**k, threads=1 if k < 17 else "all"): 1.0 for k in range(10, 26, 2)})
    edges = cache_edges(run, {case.n: case for case in run.cases})
    assert edges == {"L1": 2**13, "L2": 2**21, "L3": 2**23}
