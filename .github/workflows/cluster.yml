name: cluster

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  kind:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: helm/kind-action@v1
        with:
          install_only: true
          version: v0.30.0
      - run: pip install . pytest
      - run: testbed manifests --check
      - run: kind/up.sh --no-apply
      - name: Test on kind
        # The tests left out need a second node, or the API server's process.
        run: |
          kind get kubeconfig --name edge-testbed >"$RUNNER_TEMP/kubeconfig"
          TESTBED_KUBECONFIG="$RUNNER_TEMP/kubeconfig" pytest -m cluster tests/cluster \
            --ignore tests/cluster/test_nodes.py --ignore tests/cluster/test_outage.py
      - if: failure()
        run: kubectl get pods,events --all-namespaces
