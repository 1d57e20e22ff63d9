"""From each corpus' sources to a split in each punctuation variant (thesis 3.2 and 3.6)."""

MIRROR = study.mirror or ""  # Not among the params: where a file came from does not change it.
PREPARING = needs(lambda wildcards: costs[wildcards.corpus].preparing)


rule fetch:
    localrule: True  # Compute nodes are often offline.
    output:
        f"{ROOT}/downloads/{{sha256}}",
    params:
        url=lambda wildcards: plan.downloads[wildcards.sha256],
    log:
        f"{LOGS}/fetch/{{sha256}}.log",
    priority: 2
    conda:
        CONDA
    shell:
        "{PYTHON:q} -P {SCRIPTS:q}/fetch.py {output:q} {params.url:q} {wildcards.sha256} mirror={MIRROR:q}"
        " > {log:q} 2>&1"


rule prepare:
    input:
        downloads=lambda wildcards: [f"{ROOT}/downloads/{sha256}" for sha256 in corpus_of(wildcards).downloads],
    output:
        f"{WORK}/{{corpus}}/prepared",
    params:
        **job("prepare.py", lambda wildcards: {"corpus": corpus_of(wildcards).description, "case": study.prepare.case}),
    log:
        f"{LOGS}/{{corpus}}/prepare.log",
    priority: 2  # Any fault in a corpus shows before training starts.
    group:
        "preparing"
    resources:
        **PREPARING,
    conda:
        CONDA
    shell:
        RUN


rule split:
    input:
        prepared=rules.prepare.output,
    output:
        f"{WORK}/{{corpus}}/split",
    params:
        **job("split.py", lambda wildcards: corpus_of(wildcards).split_settings()),
    log:
        f"{LOGS}/{{corpus}}/split.log",
    priority: 2
    group:
        "preparing"
    resources:
        **PREPARING,
    conda:
        CONDA
    shell:
        RUN


rule variant:
    input:
        prepared=rules.prepare.output,
        split=rules.split.output,
    output:
        f"{WORK}/{{corpus}}/{{variant}}.corpus",
    params:
        **job("variant.py", lambda wildcards: {"punctuation": wildcards.variant}),
    log:
        f"{LOGS}/{{corpus}}/{{variant}}.log",
    priority: 1
    group:
        "preparing"
    resources:
        **PREPARING,
    conda:
        CONDA
    shell:
        RUN
