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

# Schedulers may forget a job as soon as it ends, so the job writes down its own exit status for qstat.sh.
logs=$PWD/.snakemake/qsub_logs
mkdir -p "$logs"
job=$(mktemp "$logs/job.XXXXXXXX")
printf '#!/usr/bin/env bash\nbash %q\nstatus=$?\necho $status > %q\nexit $status\n' "$job" "$job.status" > "$job.sh"
cp "$script" "$job"
id=$(qsub -N lrlm -V -o "$logs/" "${options[@]}" ${own[@]+"${own[@]}"} "$job.sh")
ln -sf "$job.status" "$logs/$id.status"
rm -f "$logs/$id.misses"
echo "$id"
