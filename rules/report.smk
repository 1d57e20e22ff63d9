"""The report: a notebook that reads the tables, run by papermill, and its HTML."""

TEMPLATE = BASE / "reports" / "report.ipynb"


rule record:
    localrule: True
    output:
        f"{ROOT}/record.json",
    params:
        **job(
            "record.py",
            lambda wildcards: {
                "config": study.model_dump(exclude={"mirror"}),
                "corpora": [corpus.corpus.model_dump() | corpus.description for corpus in plan.corpora.values()],
                "neural": NEURAL,
            },
        ),
        source=lambda wildcards: provenance.package_digest(),
    log:
        f"{LOGS}/record.log",
    conda:
        CONDA
    shell:
        RUN


rule notebook:
    localrule: True
    input:
        record=rules.record.output,
        tables=plan.tables(),
    output:
        notebook=f"{ROOT}/report/report.ipynb",
        tables=directory(f"{ROOT}/report/tables"),
        figures=directory(f"{ROOT}/report/figures"),
    params:
        **job(
            "notebook.py",
            lambda wildcards: {"template": provenance.digest([TEMPLATE])},
            lambda wildcards: ["lrlm_core.study.report.report"],
        ),
    log:
        f"{LOGS}/notebook.log",
    conda:
        CONDA
    shell:
        RUN


rule html:
    localrule: True
    input:
        notebook=rules.notebook.output.notebook,
    output:
        f"{ROOT}/report/index.html",
    params:
        **job("page.py", lambda wildcards: {"title": f"lrlm study: {study.name}"}),
    log:
        f"{LOGS}/html.log",
    conda:
        CONDA
    shell:
        RUN


# It names no output, so it runs whenever it is asked for, and a committed summary never passes for a finished study.
rule summary:
    localrule: True
    input:
        record=rules.record.output,
        tables=plan.tables(),
        steps=plan.steps(),
    params:
        **job("summary.py", lambda wildcards: {}),
        folder=f"docs/studies/{study.name}",
    log:
        f"{LOGS}/summary.log",
    conda:
        CONDA
    shell:
        RUN.replace("output[0]", "params.folder").replace("{input:q}", "{input.record:q}")
