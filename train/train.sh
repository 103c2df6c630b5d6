#!/bin/sh
# Sets up the pinned Python packages and trains the content selection model: see docs/extraction.md.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
environment=${TRAIN_VENV:-$here/../.tools/train}
[ -x "$environment/bin/python" ] || python3 -m venv "$environment"
"$environment/bin/python" -m pip install --quiet --disable-pip-version-check -r "$here/requirements.txt"
# One thread keeps the order of sums, and so the model, the same from run to run.
OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 exec "$environment/bin/python" -B "$here/train.py" "$@"
