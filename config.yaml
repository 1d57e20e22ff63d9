# The sample study: small grids on two artificial languages, with no network. docs/config.md describes every key.
name: sample
preset: quick
corpora:
  - {name: agglutinating, generate: {language: agglutinating, words: 50000}}
  - {name: isolating, generate: {language: isolating, words: 50000}}
subwords: {units: ["bpe:300", char]}
learning_curves: true
keyboard: true
