# For PBS Pro and OpenPBS: lrlm study --profile cluster-generic --configfile study.yaml
# For SGE, set LRLM_SCHEDULER=sge as well. To name a queue or a project, put qsub's options in LRLM_QSUB.
executor: cluster-generic
cluster-generic-submit-cmd: qsub.sh {threads} {resources.mem_mb} {resources.runtime} {resources.gpu}
cluster-generic-status-cmd: qstat.sh
cluster-generic-cancel-cmd: qdel
jobs: 100
retries: 2  # Each doubles the job's memory and run time.
latency-wait: 60
keep-going: true
default-resources: {gpu: 0}

# Jobs of a second or so are sent in bundles.
groups:
  prepare: corpus
  split: corpus
  variant: corpus
  train_ngram: ngrams
  analyse: tables
group-components:
  ngrams: 8
  tables: 8

set-resources:
  train_neural: {gpu: 1}
  retrain_neural: {gpu: 1}
  pretrain_neural: {gpu: 1}
