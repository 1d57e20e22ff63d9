# lrlm study --profile slurm --configfile study.yaml
# Add your account and partition with: --default-resources slurm_account=NAME slurm_partition=NAME
executor: slurm
jobs: 100
retries: 2  # Each doubles the job's memory and run time.
latency-wait: 60
keep-going: true

# The rules mark the jobs that are short. They are sent in bundles of these sizes, each on at most 4 cores.
cores: 4
group-components: {training: 16, retraining: 8, analysis: 8}
