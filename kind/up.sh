#!/usr/bin/env bash
# Makes the kind cluster edge-testbed if it is missing, builds the image, loads it and applies manifests/.
# With --no-apply it stops after loading. It needs docker, kind and kubectl.
set -euo pipefail
cd "$(dirname "$0")/.."

image=edge-testbed:$(sed -n 's/^version = "\(.*\)"/\1/p' pyproject.toml)
kind get clusters | grep -x edge-testbed >/dev/null || kind create cluster --config kind/cluster.yaml --wait 5m
docker build --tag "$image" .
kind load docker-image --name edge-testbed "$image"
[[ ${1:-} != --no-apply ]] || exit 0

kubectl --context kind-edge-testbed apply -f manifests/
cat <<END
Follow the run:     kubectl --context kind-edge-testbed logs -n edge-testbed -f job/testbed-orchestrator
Fetch its results:  testbed fetch --context kind-edge-testbed
Remove everything:  kind delete cluster --name edge-testbed
END
