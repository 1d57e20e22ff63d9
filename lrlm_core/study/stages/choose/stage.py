"""The best model that a number of minutes can find: n-grams on every unit, the networks that fit, and their mixture."""

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BeforeValidator, Field

from lrlm_core.families import declared
from lrlm_core.study.config.values import Some, as_number
from lrlm_core.study.jobs.kinds import CORPUS
from lrlm_core.study.running.kind import Kind, Needs
from lrlm_core.study.running.plan import table_path
from lrlm_core.study.runs import Contender
from lrlm_core.study.stages.base import Config, CorpusPlan, Stage
from lrlm_core.study.stages.choose import picking, planning, training
from lrlm_core.study.stages.choose.lanes import LANES
lazy from lrlm_core.study.report.report import Report

MINUTES = 30

_FOLDER = f"{CORPUS}/choose"
PLAN = Kind("share_time", planning.plan, f"{_FOLDER}/plan.json", priority=2)
NGRAMS = Kind("try_ngrams", training.ngrams, f"{_FOLDER}/ngrams/{{slot}}/listed.json", priority=2, bundle="training")
NETWORKS = Kind("try_networks", training.networks, f"{_FOLDER}/networks/{{slot}}/listed.json", priority=1, trains=True)
MIX = Kind("mix", picking.mix, f"{_FOLDER}/mixed/weights.json", priority=1)
PICK = Kind("pick", picking.pick, f"{_FOLDER}/ngram-scores/{{role}}.scores")
SCORE = Kind("score_mixture", picking.score_mixture, f"{_FOLDER}/mixture.scores", priority=1)

WITHOUT_PYTORCH = (
    "PyTorch is not installed, so the LSTM and the Transformer, which usually win, are left out. To add them, run "
    '`pip install ".[neural]"` in a copy of lrlm.'
)


class _Jobs(NamedTuple):
    plan: Path
    listings: list[Path]
    weights: Path
    scores: dict[str, Path]  # By role.


class Choose(Stage):
    enabled: bool = False
    minutes: Annotated[float, BeforeValidator(as_number), Field(gt=0, le=10_000)] = MINUTES
    families: Annotated[Some[Literal["transformer", "lstm", "rnn"]], Field(max_length=LANES)] | None = None

    requires = ("final",)

    def check(self, config: Config) -> None:
        if not (config.split.holdout or all(corpus.valid for corpus in config.corpora)):
            raise ValueError("choose needs one split: set `split: {holdout: true}`, or give each corpus valid and test")

    @property
    def lacks_pytorch(self) -> bool:
        return self.families is None and not find_spec("torch")

    def _jobs(self, corpus: CorpusPlan) -> _Jobs:
        study, place, seconds = corpus.study, corpus.place, 60 * self.minutes / len(corpus.config.corpora)
        names: list[str] = list(self.families or (["rnn"] if self.lacks_pytorch else ["transformer", "lstm"]))
        study.families.update(names)
        cautions = [WITHOUT_PYTORCH] if self.lacks_pytorch else []
        given: dict[str, Any] = {"corpus": corpus.text()}
        given["plan"] = study.add(
            PLAN,
            place,
            Needs(corpus.costs.analysing),
            seconds=seconds,
            networks=names,
            seed=corpus.config.seed,
            cautions=cautions,
            **given,
        )
        light = Needs(corpus.costs.publishing)
        heavy = Needs(light.cost._replace(seconds=seconds, megabytes=2000 + light.cost.megabytes))
        lane = heavy._replace(gpu=any(declared(name).uses_gpu(declared(name).settings()) for name in names))
        ngrams = [study.add(NGRAMS, place | {"slot": slot}, light, slot=slot, **given) for slot in planning.ORDERS]
        slots = range(LANES)
        networks = [study.add(NETWORKS, place | {"slot": slot}, lane, slot=slot, **given) for slot in slots]
        weights = study.add(MIX, place, heavy, ngrams=ngrams, networks=networks, **given)
        scores = {
            role: study.add(PICK, place | {"role": role}, light, corpus=corpus.text(), ngrams=ngrams, role=role)
            for role in (picking.BASELINE, picking.NGRAM, picking.WORD_NGRAM)
        }
        scores[picking.MIXTURE] = study.add(SCORE, place, heavy, weights=weights, **given)
        return _Jobs(given["plan"], ngrams + networks, weights, scores)

    def contenders(self, corpus: CorpusPlan) -> Iterator[Contender]:
        return (Contender(role, [], scores, mixes=False) for role, scores in self._jobs(corpus).scores.items())

    def plan(self, corpus: CorpusPlan) -> Iterator[Path]:
        jobs = self._jobs(corpus)
        corpus.timed += jobs.listings
        yield corpus.table("choose", picking.candidates, listings=jobs.listings, weights=jobs.weights)
        corpus.rows(
            "adapting",
            picking.adapting,
            Needs(corpus.costs.publishing._replace(seconds=10 * self.minutes)),
            corpus=corpus.text(),
            plan=jobs.plan,
            weights=jobs.weights,
            baseline=jobs.scores[picking.BASELINE],
            seed=corpus.config.seed,
        )
        yield table_path("adapting")

    @staticmethod
    def section(report: Report) -> None:
        from lrlm_core.study.report.wording import family_label, number, signed_percent, with_interval, with_seeds
        from lrlm_core.study.stages.choose.picking import BASELINE, ROLES
        from lrlm_core.study.trials import spelt

        method = (
            f"The time allowed was {report.config['choose']['minutes']:g} min on two cores. N-grams were tried on "
            "words, characters and pieces, and the rest went to networks. The best of those were mixed with the best "
            "n-grams. Validation text made every choice."
        )
        report.section("choose", "What was tried", text=[method])
        rows = report.read("tables/final.csv").set_index(["corpus", "model"])
        pairs = report.read("tables/differences.csv").set_index(["corpus", "model"])
        pairs = pairs[pairs["baseline"] == BASELINE]
        rows["Unit"], rows["Measure"], rows["Figure"] = (
            rows["unit"],
            rows["measure"].str.replace("_", " "),
            with_seeds(rows),
        )
        rows["Against kneser-ney"] = with_interval(pairs, "percent", signed_percent)
        if len(adapting := report.read("tables/adapting.csv", publish=True)):
            adapting = adapting[adapting["baseline"] == BASELINE].set_index(["corpus", "model"])
            rows["Adapting"] = with_interval(adapting, "percent", signed_percent)
        caption = (
            "On the evaluation set, with 95% intervals. kneser-ney is the best modified Kneser-Ney n-gram on any "
            "subword unit. Adapting is measured against it too, on the first part of that set."
        )
        shown = rows[rows.index.isin(ROLES, level="model")].loc[:, "Unit":].fillna("–")
        report.table("choose_final", caption, shown)

        # %%
        rows = report.read("tables/choose.csv", publish=True)
        settings = rows.filter(["order", "smoothing", "hidden", "layers", "dropout", "epochs", "context", "share"])
        rows["Settings"] = [spelt(own.dropna().to_dict()) for _, own in settings.iterrows()]
        rows["family"], rows["Bits"] = rows["family"].map(family_label), rows["valid_bits_per_character"].map(number)
        rows["Weight"] = rows["weight"].map(lambda weight: number(weight, 2))
        rows = rows.sort_values(["valid_bits_per_character", "valid_perplexity"], kind="stable")
        rows = rows[rows["weight"].notna() | ~rows.duplicated(["corpus", "family", "unit"])]
        caption = (
            "Bits per character on validation text, and weights in the mixture: its parts, and each family's best on "
            "each unit. A word model has no bits, since it cannot spell. tables/choose.csv has every candidate."
        )
        shown = rows.set_index("corpus").loc[report.read("tables/choose.csv")["corpus"].unique()]
        shown = shown.set_index(["family", "unit"], append=True)[["Bits", "Weight", "Settings"]]
        report.table("choose", caption, shown, prose=True)
