#!/usr/bin/env bash
# qstat.sh JOB: print running, success or failed. Without this, a job that the scheduler kills would be awaited for ever.
if [ "${LRLM_SCHEDULER:-pbs}" = sge ]; then
    status=$(qacct -j "$1" 2> /dev/null | awk '$1 == "failed" || $1 == "exit_status" { sum += $2; seen = 1 } END { if (seen) print sum }')
else
    status=$(qstat -x -f "$1" 2> /dev/null | awk '$1 == "Exit_status" { print $3 }')
fi
case "$status" in
    "") echo running ;;
    0) echo success ;;
    *) echo failed ;;
esac
