#!/usr/bin/env bash
# qstat.sh JOB: print running, success or failed, by the exit status that the job wrote down (see qsub.sh).
logs=.snakemake/qsub_logs
status=$(cat "$logs/$1.status" 2> /dev/null)
if [ -n "$status" ]; then
    [ "$status" = 0 ] && echo success || echo failed
    exit
fi

if [ "${LRLM_SCHEDULER:-pbs}" = sge ]; then query=(qstat -j "$1"); else query=(qstat -f "$1"); fi
if answer=$("${query[@]}" 2>&1) && ! grep -Eq 'job_state = [CF]' <<< "$answer"; then
    rm -f "$logs/$1.misses"
    echo running
    exit
fi

# The job has left the queue with no status. Its file may be slow to appear, and a server may be down for longer.
echo >> "$logs/$1.misses"
grep -Eiq 'connect|communicat|contact' <<< "$answer" && patience=360 || patience=6
if [ "$(wc -l < "$logs/$1.misses")" -lt "$patience" ]; then
    echo running
else
    echo "lrlm: job $1 left the queue without finishing. It was probably killed for its time or memory, or its node" \
        "failed; see $logs. The scheduler says: $answer" >&2
    echo failed
fi
