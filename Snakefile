"""The lrlm study, from raw corpora to a report. docs/config.md describes the config and the targets."""

from snakemake.utils import min_version

min_version("9.27")

if not workflow.overwrite_configfiles:  # A config on the command line replaces the sample's.

    configfile: f"{workflow.basedir}/config.yaml"


include: "rules/common.smk"
include: "rules/corpora.smk"
include: "rules/models.smk"
include: "rules/analysis.smk"
include: "rules/report.smk"


rule all:
    default_target: True
    input:
        plan.tables(),
        plan.models(),
        plan.report(),
        rules.record.output,
        plan.steps(),


rule tables:
    input:
        plan.tables(),
        plan.steps(),


rule models:
    input:
        plan.models(),
        plan.steps("final"),


rule report:
    input:
        f"{ROOT}/report/index.html",
        plan.steps(),


def stage_outputs(stage):
    def outputs(_):
        if not plan.tables(stage):
            stop(f"the config turns off {stage}, or a stage that it needs")
        return plan.tables(stage) + plan.steps(stage) + (plan.models() if stage == "final" else [])

    return outputs


for stage in ["corpora", *(stage for stage in STAGES if stage != "report")]:

    rule:
        name: stage
        input:
            stage_outputs(stage),
