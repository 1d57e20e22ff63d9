"""The report itself, which the plan adds once every table is known, and its last section."""

from lrlm_core.study.stages.base import Stage
lazy from lrlm_core.study.report.report import Report


class ReportStage(Stage):
    @staticmethod
    def section(report: Report) -> None:
        import pandas as pd
        import yaml

        config, sources = report.config, pd.DataFrame(report.record["sources"]).set_index("corpus")
        case = "lower-cased" if config["prepare"]["case"] == "lower" else "left in its own case"
        repeats = "kept once" if config["prepare"]["repeats"] == "drop" else "kept, all on one side of each split"
        text = [
            "The method is that of Scarcella (2018), called the thesis here, with the comparison of model families "
            "that Shapiro (2020) calls for. Where the study departs from the thesis, or chooses where it is silent: "
            f"text that is prepared is {case}; repeated sentences are {repeats}, except in a fixed split that is taken "
            "as it is; the RNN's state is reset at each sentence; the smaller training sets are nested and keep the "
            f"full vocabulary; the RNN is trained by the {config['rnn']['recipe']} recipe (the thesis' own is rnnlm); "
            "and the final order, size and weight are chosen on all the rounds together.",
            "Every table here is also in report/tables/ as CSV and LaTeX, and every figure in report/figures/ as PDF. "
            "report/report.ipynb draws them from statistics/. The figures for each round are in tables/, and the "
            "trained models in models/.",
        ]
        if not (config["ngram"]["enabled"] or config["rnn"]["enabled"]):
            text[0] = f"Text that is prepared is {case}, and repeated sentences are {repeats}."
        report.section("method", "How this was made", text=text)
        licences = sources.groupby("corpus", sort=False)[["licence", "credit"]].first().replace("", "not stated")
        report.table("credits", "Licences and credits.", licences.rename(columns=str.capitalize), prose=True)
        checksums = (f"{corpus}\n  {row['source']}\n  {row['sha256']}".rstrip() for corpus, row in sources.iterrows())
        report.listing("Sources and SHA-256 checksums", "\n".join(checksums))
        written = yaml.safe_dump(config, sort_keys=False, allow_unicode=True, default_flow_style=None)
        report.listing("Config, with every default filled in", written)
        report.listing(
            "Versions", "\n".join(f"{name} {version}" for name, version in report.record["versions"].items())
        )
