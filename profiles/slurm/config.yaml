# lrlm study --profile slurm --configfile study.yaml
# Add your account and partition with: --default-resources slurm_account=NAME slurm_partition=NAME
executor: slurm
jobs: 100
retries: 2  # Each doubles the job's memory and run time.
latency-wait: 60
keep-going: true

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
