#!/usr/bin/env bash
# The workflow sets LRLM_SOURCE to its own folder, and LRLM_EXTRAS to [neural] if the study needs PyTorch.
set -euo pipefail
if [ ! -f "$LRLM_SOURCE/pyproject.toml" ]; then
    echo "--sdm conda builds lrlm from its source, so run the study from a clone of the repository" >&2
    exit 1
fi
cd "$LRLM_SOURCE"
python -m pip install --constraint envs/constraints.txt ".${LRLM_EXTRAS:-}"
