"""The study's stages, in the order of the report. Each name is a target and, if it has settings, a config key."""

STAGES = {
    "verdict": "lrlm_core.study.stages.verdict.stage:Verdict",
    "corpora": "lrlm_core.study.stages.corpora.stage:Corpora",
    "choose": "lrlm_core.study.stages.choose.stage:Choose",
    "models": "lrlm_core.study.stages.models.stage:Models",
    "ngram": "lrlm_core.study.stages.ngram:Ngram",
    "smoothing": "lrlm_core.study.stages.smoothing:Smoothing",
    "rnn": "lrlm_core.study.stages.rnn:Rnn",
    "depth": "lrlm_core.study.stages.depth:Depth",
    "recipes": "lrlm_core.study.stages.recipes:Recipes",
    "punctuation": "lrlm_core.study.stages.punctuation:Punctuation",
    "cross_validation": "lrlm_core.study.stages.cross_validation:CrossValidation",
    "interpolation": "lrlm_core.study.stages.interpolation.stage:Interpolation",
    "data_size": "lrlm_core.study.stages.data_size:DataSize",
    "subwords": "lrlm_core.study.stages.subwords:Subwords",
    "neural": "lrlm_core.study.stages.neural:Neural",
    "families": "lrlm_core.study.stages.families:Families",
    "learning_curves": "lrlm_core.study.stages.learning_curves:LearningCurves",
    "transfer": "lrlm_core.study.stages.transfer.stage:Transfer",
    "final": "lrlm_core.study.stages.final.stage:Final",
    "keyboard": "lrlm_core.study.stages.keyboard.stage:Keyboard",
    "speech": "lrlm_core.study.stages.speech.stage:Speech",
    # These come last: they cover all that the others have done.
    "cleaning": "lrlm_core.study.stages.corpora.stage:Cleaning",
    "timings": "lrlm_core.study.stages.timings:Timings",
    "report": "lrlm_core.study.stages.report:ReportStage",
}
