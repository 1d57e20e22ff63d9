# Snakemake loads this by itself, and it overrides any --profile, so it holds nothing that a cluster would set.
scheduler: greedy
rerun-incomplete: true
nolock: true  # The workflow takes a lock of its own, which a killed run does not leave behind.
show-failed-logs: true

# The results folder's ledger says what is stale, so Snakemake needs no record of its own.
rerun-triggers: [mtime]
drop-metadata: true
