# docker build -t edge-testbed:0.1.0 .
# docker build -t edge-testbed:0.1.0-torch --target torch --build-arg PIP_EXTRA_INDEX_URL=<PyTorch's CPU index> .
#
# BASE needs python3 (3.11 or later) with venv.
ARG BASE=python:3.11-slim-bookworm

# Only this list reaches the next stage, so other edits to pyproject.toml keep the dependencies cached.
# Pods write no reports, so they do without matplotlib and scipy.
FROM ${BASE} AS requirements
COPY pyproject.toml /
RUN python3 -c "import tomllib; p = tomllib.load(open('/pyproject.toml', 'rb')); \
print(*(d for d in p['project']['dependencies'] if not d.startswith(('matplotlib', 'scipy'))), sep='\n', file=open('/run.txt', 'w')); \
print(*p['project']['optional-dependencies']['train'], sep='\n', file=open('/train.txt', 'w')); \
print(*p['build-system']['requires'], sep='\n', file=open('/build.txt', 'w'))"

FROM ${BASE} AS dependencies
ARG PIP_CERT
ARG PIP_INDEX_URL
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
COPY --from=requirements /run.txt /build.txt /
# Pods have a read-only root, so bytecode is written here: only for what they import, which saves 150 MB.
RUN python3 -m venv /opt/build && /opt/build/bin/pip install -q -r /build.txt \
 && python3 -m venv --without-pip /opt/venv \
 && /opt/build/bin/pip --python /opt/venv/bin/python install -q --no-compile -r /run.txt \
 && rm -rf /opt/venv/lib/*/site-packages/pandas/tests /opt/venv/lib/*/site-packages/kubernetes/aio \
 && /opt/venv/bin/python -c "import grpc.aio, grpc_health.v1.health, gymnasium, kubernetes.client.api_client, msgspec, \
numpy.random, onnxruntime, PIL.Image, PIL.ImageDraw, PIL.JpegImagePlugin, psutil, pydantic.main, rich.live, rich.table, yaml"

FROM dependencies AS torch-dependencies
ARG PIP_CERT
ARG PIP_INDEX_URL
ARG PIP_EXTRA_INDEX_URL
ARG PIP_FIND_LINKS
# The +cpu pin makes a missing index an error, and not several GB of CUDA libraries.
ARG TORCH=torch==2.13.0+cpu
COPY --from=requirements /train.txt /
RUN /opt/build/bin/pip --python /opt/venv/bin/python install -q --no-compile "$TORCH" -r /train.txt \
 && rm -rf /opt/venv/lib/*/site-packages/torch/include /opt/venv/lib/*/site-packages/torch/test \
 && /opt/venv/bin/python -c "import torch; torch.optim.Adam([torch.zeros(1)])"

FROM dependencies AS project
COPY . /source
RUN /opt/build/bin/pip install -q --no-deps --no-build-isolation --target /opt/testbed /source

FROM ${BASE} AS runtime
ENV PATH=/opt/venv/bin:$PATH PYTHONPATH=/opt/testbed PYTHONUNBUFFERED=1 HOME=/tmp
WORKDIR /tmp
USER 10001:10001
ENTRYPOINT ["python", "-P", "-m"]
CMD ["edge_worker", "--help"]

FROM runtime AS torch
COPY --from=torch-dependencies /opt/venv /opt/venv
COPY --from=project /opt/testbed /opt/testbed

FROM runtime AS slim
COPY --from=dependencies /opt/venv /opt/venv
COPY --from=project /opt/testbed /opt/testbed
