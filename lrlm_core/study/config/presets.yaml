# What each preset changes from the stages' own defaults.
thesis: {}
quick:
  split: {rounds: 3}
  ngram: {orders: [1, 2, 3, 4, 5]}
  rnn: {hidden: [10, 30, 60]}
  depth: {steps: [2, 8], hidden: 30, rounds: 2}
  recipes: {hidden: 30, rounds: 2}
  smoothing: {order: 3, fractions: [0.25, 1.0], rounds: 2}
  data_size: {fractions: [0.25, 0.5, 1.0], hidden: 30}
  subwords: {units: ["bpe:300"], orders: [3, 6], hidden: 60, rounds: 2}
  learning_curves: {enabled: false, fractions: [0.25, 1.0]}
  keyboard: {enabled: false, words: 150}
  final: {seeds: 2, resamples: 500}
own:
  only: [final, report]  # Every other stage is off, unless the config names it.
choose:
  only: [choose, final, report]
  choose: {enabled: true}
  split: {holdout: true, by: auto}
