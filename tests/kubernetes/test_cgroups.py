"""The files are laid out as in the kernel's cgroup-v1 and cgroup-v2 guides."""

from edge_worker.cgroup import CpuLimit, cpu_limit


def limit_of(root, membership, files):
    for name, text in (files | {"membership": membership}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text + "\n")
    return cpu_limit(root, root / "membership")


def test_v2_in_a_container(tmp_path):
    files = {
        "cpu.max": "25000 100000",
        "cpu.stat": "usage_usec 9\nnr_periods 40\nnr_throttled 3\nthrottled_usec 500000",
    }
    assert limit_of(tmp_path, "0::/", files) == CpuLimit(0.25, 40, 3, 0.5)


def test_v1_in_a_container_that_is_told_the_hosts_path(tmp_path):
    files = {
        "cpu,cpuacct/cpu.cfs_quota_us": "150000",
        "cpu,cpuacct/cpu.cfs_period_us": "100000",
        "cpu,cpuacct/cpu.stat": "nr_periods 7\nnr_throttled 1\nthrottled_time 2000000000",
    }
    assert limit_of(tmp_path, "3:cpuset:/\n2:cpu,cpuacct:/kubepods/pod/box", files) == CpuLimit(1.5, 7, 1, 2.0)


def test_the_tightest_ancestor_counts_and_max_is_no_limit(tmp_path):
    assert limit_of(tmp_path, "0::/a/b", {"a/b/cpu.max": "max 100000"}) is None
    files = {"a/cpu.max": "5000 10000", "a/cpu.stat": "nr_periods 1\nnr_throttled 0\nthrottled_usec 0"}
    assert limit_of(tmp_path, "0::/a/b", files).cores == 0.5
