"""Tables: each corpus' rows from its saved scores, and then the corpora together."""


def table_of(wildcards):
    return corpus_of(wildcards).tables[wildcards.table]


def analysis_modules(wildcards):
    analysis = "lrlm_core.study.analysis." + table_of(wildcards).analysis.partition(":")[0]
    return [analysis, *(final_modules(wildcards) if wildcards.table == "keyboard" else ())]


def analysis_cost(wildcards):
    own = costs[wildcards.corpus]
    return own.publishing if wildcards.table == "keyboard" else own.analysing


rule analyse:
    input:
        lambda wildcards: table_of(wildcards).inputs,
    output:
        f"{WORK}/{{corpus}}/tables/{{table}}.json",
    params:
        **job(
            "analyse.py",
            lambda wildcards: {"analysis": table_of(wildcards).analysis, "settings": table_of(wildcards).settings},
            analysis_modules,
        ),
    log:
        f"{LOGS}/{{corpus}}/tables/{{table}}.log",
    group:
        lambda wildcards: "analysis" if table_of(wildcards).stage not in ("final", "keyboard") else None
    resources:
        **needs(analysis_cost),
    conda:
        CONDA
    shell:
        RUN


rule table:
    localrule: True
    input:
        lambda wildcards: [f"{corpus.work}/tables/{wildcards.table}.json" for corpus in plan.having(wildcards.table)],
    output:
        f"{ROOT}/tables/{{table}}.csv",
    params:
        **job("table.py", lambda wildcards: {"names": [corpus.corpus.name for corpus in plan.having(wildcards.table)]}),
    log:
        f"{LOGS}/tables/{{table}}.log",
    conda:
        CONDA
    shell:
        RUN
