"""The lrlm study, from raw corpora to a report. docs/config.md describes the config and the targets."""

from snakemake.utils import min_version

min_version("9.27")


include: "rules/plan.smk"
include: "rules/targets.smk"
include: "rules/jobs.smk"


rule all:
    default_target: True
    input:
        lambda _: session.target("all"),
