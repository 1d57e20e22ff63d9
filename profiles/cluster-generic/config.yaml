# For PBS Pro and OpenPBS: lrlm study --profile cluster-generic --configfile study.yaml
# For SGE, set LRLM_SCHEDULER=sge as well. To name a queue or a project, put qsub's options in LRLM_QSUB.
executor: cluster-generic
# The workflow sets LRLM_SOURCE to its own folder.
cluster-generic-submit-cmd: >-
  bash "$LRLM_SOURCE/profiles/cluster-generic/qsub.sh" {threads} {resources.mem_mb} {resources.runtime} {resources.gpu}
cluster-generic-status-cmd: bash "$LRLM_SOURCE/profiles/cluster-generic/qstat.sh"
cluster-generic-cancel-cmd: qdel
jobs: 100
retries: 2  # Each doubles the job's memory and run time.
latency-wait: 60
keep-going: true

# The rules mark the jobs that are short. They are sent in bundles of these sizes, each on at most 4 cores.
cores: 4
group-components: {training: 16, retraining: 8, analysis: 8}
