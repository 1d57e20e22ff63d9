#!/usr/bin/env bash
# qsub.sh THREADS MEGABYTES MINUTES GPUS SCRIPT: submit a job and print its id.
set -euo pipefail
threads=$1 megabytes=$2 minutes=$3 gpus=$4 script=$5
time=$(printf '%02d:%02d:00' $((minutes / 60)) $((minutes % 60)))
read -ra own <<< "${LRLM_QSUB:-}"
if [ "${LRLM_SCHEDULER:-pbs}" = sge ]; then
    resources="h_rt=$time,mem_free=$((megabytes / threads))M"
    [ "$gpus" = 0 ] || resources+=",gpu=$gpus"
    options=(-terse -cwd -j y -l "$resources")
    [ "$threads" = 1 ] || options+=(-pe smp "$threads")
else
    resources="select=1:ncpus=$threads:mem=${megabytes}mb"
    [ "$gpus" = 0 ] || resources+=":ngpus=$gpus"
    options=(-j oe -l "$resources" -l "walltime=$time")
fi
mkdir -p .snakemake/qsub_logs
qsub -N lrlm -V -o "$PWD/.snakemake/qsub_logs/" "${options[@]}" ${own[@]+"${own[@]}"} "$script"
