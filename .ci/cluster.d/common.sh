# shellcheck shell=bash disable=SC2034
# Shared by .ci/cluster and the scripts beside this one.

kubernetes=1.34.3
lan=10.245.0 # the control plane is .254, and node N is .N with pods in 10.244.N.0/24
hierarchies=(blkio cpu cpuacct cpuset devices freezer memory pids name=systemd)

fail() {
  echo "error: $*" >&2
  exit 1
}

eventually() {
  local deadline=$((SECONDS + 90))
  until ("$@") &>/dev/null; do
    ((SECONDS < deadline)) || fail "gave up waiting for: $*"$'\n'"$(tail -n 8 "$TESTBED_CLUSTER"/{,*/}*.log)"
    sleep 0.2
  done
}

# Move this shell into a new child of each of its cgroups, so that the caller's limits still hold. Prints them.
descend() {
  local name=$1 cpus=${2:-} hierarchy parent
  for hierarchy in "${hierarchies[@]}"; do
    parent=/sys/fs/cgroup/${hierarchy#name=}$(sed -n "s/^[0-9]*:$hierarchy://p" /proc/self/cgroup)
    mkdir -p "$parent/$name"
    echo "$parent/$name"
    if [[ $hierarchy == cpuset ]]; then
      echo "${cpus:-$(<"$parent/cpuset.cpus")}" >"$parent/$name/cpuset.cpus"
      cp "$parent/cpuset.mems" "$parent/$name/cpuset.mems"
    fi
    echo 0 >"$parent/$name/cgroup.procs"
  done
}

# In new mount and cgroup namespaces: show their own /sys, with the cgroups of `descend` as the roots.
mount_system() {
  local hierarchy
  mount -t sysfs sysfs /sys
  mount -t tmpfs tmpfs /sys/fs/cgroup
  for hierarchy in "${hierarchies[@]}"; do
    mount --mkdir -t cgroup -o "${hierarchy/name=/none,name=}" cgroup "/sys/fs/cgroup/${hierarchy#name=}"
  done
  ip link set lo up
}
