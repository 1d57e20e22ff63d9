"""Training: a job for each corpus, variant, round and setting; then choosing, retraining and publishing."""

SCORES = f"{WORK}/{{corpus}}/scores/{{family}}/{{setting}}/round{{round}}.scores"
PRETRAINED = f"{WORK}/{{corpus}}/pretrained/{{family}}.lm"
MAIN_CORPUS = f"{WORK}/{{corpus}}/strip.corpus"
NEURAL_FAMILIES = "|".join(name for name in families.TRAINABLE if name not in ("ngram", "rnn"))


def run_of(wildcards):
    return corpus_of(wildcards).runs[SCORES.format(**wildcards)]


def final_of(wildcards):
    return corpus_of(wildcards).final_models[wildcards.model]


def pretraining_cost(wildcards):
    corpus = corpus_of(wildcards)
    run = next(run for run in corpus.runs.values() if run.family == wildcards.family)
    words = sum(costs[slug(name)].words for name in study.transfer.sources)
    return costs[wildcards.corpus].training(run, words / run.fraction)


def training_cost(wildcards):
    return costs[wildcards.corpus].training(run_of(wildcards))


def final_cost(wildcards):
    return costs[wildcards.corpus].training(final_of(wildcards))


TRAINING = {
    **dict.fromkeys(["train_ngram", "train_rnn", "train_neural"], training_cost),
    **dict.fromkeys(["retrain", "retrain_neural"], final_cost),
    **dict.fromkeys(["pretrain", "pretrain_neural"], pretraining_cost),
}


rule train_ngram:
    input:
        corpus=lambda wildcards: f"{WORK}/{wildcards.corpus}/{run_of(wildcards).variant}.corpus",
        pretrained=lambda wildcards: PRETRAINED.format(**wildcards) if run_of(wildcards).pretrained else [],
    output:
        SCORES,
    wildcard_constraints:
        family="ngram",
    params:
        **job(
            "train.py",
            lambda wildcards: corpus_of(wildcards).run_settings(run_of(wildcards)),
            lambda wildcards: modules_for(wildcards.family),
        ),
    log:
        f"{LOGS}/{{corpus}}/{{family}}/{{setting}}/round{{round}}.log",
    threads: lambda wildcards: run_of(wildcards).grid[0].get("threads", 1)
    group:
        if_short("training", training_cost)
    resources:
        **needs(training_cost),
    conda:
        CONDA
    shell:
        RUN


# The same job under names of its own, so that a cluster profile can give the neural ones a GPU.
use rule train_ngram as train_rnn with:
    wildcard_constraints:
        family="rnn",


use rule train_ngram as train_neural with:
    wildcard_constraints:
        family=NEURAL_FAMILIES,
    group:
        lambda wildcards: None


rule pretrain:
    input:
        target=MAIN_CORPUS,
        sources=[MAIN_CORPUS.format(corpus=slug(name)) for name in study.transfer.sources],
    output:
        PRETRAINED,
    wildcard_constraints:
        family="rnn",
    params:
        **job(
            "pretrain.py",
            lambda wildcards: {
                "family": wildcards.family,
                "unit": study.subwords.units[0],
                "settings": corpus_of(wildcards).stages.subword_settings(wildcards.family),
            },
            lambda wildcards: modules_for(wildcards.family),
        ),
    log:
        f"{LOGS}/{{corpus}}/pretrain-{{family}}.log",
    threads: lambda wildcards: corpus_of(wildcards).stages.subword_settings(wildcards.family)["threads"]
    priority: 1
    resources:
        **needs(pretraining_cost),
    conda:
        CONDA
    shell:
        RUN


use rule pretrain as pretrain_neural with:
    wildcard_constraints:
        family=NEURAL_FAMILIES,
    group:
        lambda wildcards: None


rule select:
    input:
        scores=lambda wildcards: corpus_of(wildcards).candidates(),
    output:
        f"{WORK}/{{corpus}}/selection.json",
    params:
        **job("choose.py", lambda wildcards: {"mixtures": study.interpolation.enabled}),
    log:
        f"{LOGS}/{{corpus}}/select.log",
    resources:
        **needs(lambda wildcards: costs[wildcards.corpus].analysing),
    conda:
        CONDA
    shell:
        RUN


rule retrain:
    input:
        corpus=MAIN_CORPUS,
        selection=rules.select.output,
    output:
        directory(f"{WORK}/{{corpus}}/final/{{model}}/run{{run}}"),
    wildcard_constraints:
        model="(subword-)?(ngram|rnn)",
    params:
        **job(
            "retrain.py",
            lambda wildcards: {
                "model": wildcards.model,
                "run": int(wildcards.run),
                "unknown_words": study.unknown_words.model_dump(),
            },
            lambda wildcards: modules_for(final_of(wildcards).family),
        ),
    log:
        f"{LOGS}/{{corpus}}/final/{{model}}-run{{run}}.log",
    threads: lambda wildcards: final_of(wildcards).grid[0].get("threads", 1)
    group:
        if_short("retraining", final_cost)
    resources:
        **needs(final_cost),
    conda:
        CONDA
    shell:
        RUN


use rule retrain as retrain_neural with:
    wildcard_constraints:
        model=f"subword-({NEURAL_FAMILIES})",
    group:
        lambda wildcards: None


def final_modules(wildcards):
    names = (run.family for run in corpus_of(wildcards).final_models.values())
    return [*modules_for(*names), "lrlm_core.mixing.mixture"]


rule publish:
    input:
        selection=rules.select.output,
        final=f"{WORK}/{{corpus}}/tables/final.json",
        runs=lambda wildcards: corpus_of(wildcards).final_runs(1),
    output:
        directory(f"{ROOT}/models/{{corpus}}"),
    params:
        **job(
            "publish.py",
            lambda wildcards: {"corpus": corpus_of(wildcards).corpus.model_dump(include={"name", "licence", "credit"})},
            final_modules,
        ),
    log:
        f"{LOGS}/{{corpus}}/publish.log",
    resources:
        **needs(lambda wildcards: costs[wildcards.corpus].publishing),
    conda:
        CONDA
    shell:
        RUN


if workflow.output_settings.dryrun:
    whole = {}
    for name, corpus in plan.corpora.items():
        finals = {path: corpus.final_models[Path(path).parent.name] for path in corpus.final_runs()}
        whole |= {path: costs[name].training(run).seconds for path, run in (corpus.runs | finals).items()}
    print(forecast.announce(whole, workflow.resource_settings.cores, study), "from a clean start", file=sys.stderr)
