"""Driving the product as a user does, and looking at the cluster through kubectl."""

import json
import os
import secrets
import subprocess
import sys
import time
from pathlib import Path

KINDS = "pods,jobs,deployments,replicasets,secrets,roles,rolebindings,serviceaccounts,networkpolicies"
SMALL = ("--servers", "2", "--vcpu", "7", "--load", "0.5", "--policy", "minco")
TESTBED = (sys.executable, "-c", "from testbed.cli import main; main()")


def kubectl(*arguments, check=True):
    command = ["kubectl", "--kubeconfig", os.environ["TESTBED_KUBECONFIG"], *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0 or not check, done.stderr
    return done.stdout + done.stderr


def until(found, timeout_s=120):
    deadline = time.monotonic() + timeout_s
    while not (value := found()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.2)
    return value


def records(folder, table):
    path = Path(folder, f"{table}.jsonl")
    lines = path.read_text().split("\n")[:-1] if path.exists() else []
    return [json.loads(line) for line in lines]


def info(folder):
    return json.loads(Path(folder, "run.json").read_text())


class Command:
    """`testbed`, in the background."""

    def __init__(self, folder, *arguments):
        self.log, self.printed = (folder / f"{name}-{secrets.token_hex(3)}" for name in ("stderr", "stdout"))
        with self.log.open("w") as log, self.printed.open("w") as printed:
            self.process = subprocess.Popen([*TESTBED, *map(str, arguments)], stdout=printed, stderr=log, cwd=folder)

    def await_text(self, text):
        until(lambda: self.process.poll() is not None or text in self.log.read_text(), 180)
        assert text in self.log.read_text()

    def await_clock(self):
        self.await_text("jobs on time")

    def finish(self, code=0, timeout_s=240):
        """Its standard error."""
        assert self.process.wait(timeout_s) == code, self.log.read_text()
        assert "Traceback" not in self.log.read_text()
        return self.log.read_text()

    def error(self, code=1, timeout_s=90):
        return self.finish(code, timeout_s).splitlines()[-1]


class Space:
    def __init__(self, folder):
        self.folder, self.name, self.commands = folder, f"test-{secrets.token_hex(4)}", []

    def __enter__(self):
        kubectl("create", "namespace", self.name)
        kubectl("label", "namespace", self.name, "pod-security.kubernetes.io/enforce=restricted")
        return self

    def __exit__(self, *_):
        for command in self.commands:
            command.process.kill()
            command.process.wait()
        kubectl("delete", "namespace", self.name, "--wait=false")

    def kubectl(self, *arguments, **options):
        return kubectl("--namespace", self.name, *arguments, **options)

    def start(self, *arguments, kubeconfig=None):
        where = ("--kubeconfig", kubeconfig or os.environ["TESTBED_KUBECONFIG"], "--namespace", self.name)
        self.commands.append(Command(self.folder, *arguments, *where))
        return self.commands[-1]

    def run(self, *arguments, out="out", **options):
        return self.start("run", "--backend", "kubernetes", "--out", out, *arguments, **options)

    def pods(self, selector):
        return json.loads(self.kubectl("get", "pods", "-l", selector, "-o", "json"))["items"]

    def leftovers(self):
        return set(self.kubectl("get", KINDS, "-o", "name").split()) - {"serviceaccount/default"}

    def await_empty(self):
        until(lambda: not self.leftovers(), 60)

    def user(self, cluster_role):
        """The kubeconfig of an account that has only this role, and only in this namespace."""
        self.kubectl("create", "serviceaccount", "user")
        self.kubectl(
            "create", "rolebinding", "user", "--clusterrole", cluster_role, f"--serviceaccount={self.name}:user"
        )
        config = json.loads(kubectl("config", "view", "--minify", "--flatten", "-o", "json"))
        config["users"][0]["user"] = {"token": self.kubectl("create", "token", "user").strip()}
        path = self.folder / "user.kubeconfig"
        path.write_text(json.dumps(config))
        return path
