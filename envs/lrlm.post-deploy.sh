#!/usr/bin/env bash
# The workflow sets LRLM_SOURCE to its own folder. It runs a copy of this script that names the extras which the study
# needs and a digest of the source, so that a change to either builds a new environment.
set -euo pipefail
cd "$LRLM_SOURCE"
python -m pip install --constraint envs/constraints.txt ".${LRLM_EXTRAS:-}"
