# N-gram, RNN, feed-forward, LSTM or Transformer for the Nguni languages? Needs the `neural` extra.
name: nguni
split: {rounds: 3}
ngram: {smoothing: fitted-kneser-ney}
rnn: {hidden: [100]}
depth: false
recipes: false
smoothing: false
punctuation: false
data_size: false
subwords: {units: ["bpe:1000", char, "bpe:300", "bpe:3000"], orders: [4, 6, 8, 10], hidden: 200, rounds: 1}
neural: {units: ["bpe:300", "bpe:1000"], epochs: 10}
learning_curves: {fractions: [0.1, 0.3, 1.0]}
keyboard: true

# The four corpora translate one another, so the effect of related languages is tested on other isiZulu text.
transfer:
  sources: [isiXhosa, isiNdebele, Siswati]
  families: [rnn, lstm]
  fractions: [0.03, 0.1, 0.3]
  target:
    name: NCHLT isiZulu
    url: https://raw.githubusercontent.com/francovdw12/COS760-project/e699d0df6ae41d1fa09f7a091caee5f6691299eb/data/subsets/zul/f025.txt
    sha256: 3218757d59390bbbabbc928bf2ee985c7e3a4cdc1bf0a6b3a0fcd9b3a558f161
    bytes: 3448489
    licence: CC BY 2.5 ZA
    credit: A quarter of the NCHLT isiZulu corpus; Department of Arts and Culture, and CTexT, North-West University

corpora:
  - name: isiZulu
    <<: &vukuzenzele
      split_sentences: true
      licence: CC BY-SA 4.0
      credit: Vuk'uzenzele (GCIS), gathered by Thapelo Sindane and Vukosi Marivate (DSFSI)
    sources:
      - url: https://raw.githubusercontent.com/dsfsi/Ngram_to_Transformers_LID/1e7c39e591a07a69913a17941a088ce27fe9d593/src/data/Train_test_split/zul/data/train.txt
        sha256: 40b7a36bd812752f585c5e70d08b2a6f0701010cedfdf30cf6c84b949a2336fa
        bytes: 550123
      - url: https://raw.githubusercontent.com/dsfsi/Ngram_to_Transformers_LID/1e7c39e591a07a69913a17941a088ce27fe9d593/src/data/Train_test_split/zul/data/dev.txt
        sha256: 4645b2030b495e06d9dd46181943b302aa4c3ea5e7877cf16bf188a5be443ba2
        bytes: 144193
      - url: https://raw.githubusercontent.com/dsfsi/Ngram_to_Transformers_LID/1e7c39e591a07a69913a17941a088ce27fe9d593/src/data/Train_test_split/zul/data/test.txt
        sha256: 95f564f4d17b2804b3e4199f05e5c6a3fabefe388b172a3fa7078986a7bcaa8f
        bytes: 112907
  - name: isiXhosa
    <<: *vukuzenzele
    sources:
      - url: https://raw.githubusercontent.com/dsfsi/Ngram_to_Transformers_LID/1e7c39e591a07a69913a17941a088ce27fe9d593/src/data/Train_test_split/xho/data/train.txt
        sha256: fca1c948ba0e8042722ee581d3eb83c5599f220347eacf9e7a9ff8213c5e9e71
        bytes: 549807
      - url: https://raw.githubusercontent.com/dsfsi/Ngram_to_Transformers_LID/1e7c39e591a07a69913a17941a088ce27fe9d593/src/data/Train_test_split/xho/data/dev.txt
        sha256: 4548bdbaf6a5e857c53c62d074b47c48790d14c164dea655d91b35492e6f300b
        bytes: 163089
      - url: https://raw.githubusercontent.com/dsfsi/Ngram_to_Transformers_LID/1e7c39e591a07a69913a17941a088ce27fe9d593/src/data/Train_test_split/xho/data/test.txt
        sha256: bd2b24289e8ce82fbd55fcc1f61e9eab4f3c221f67d0a9b9d0d96cbd5e87d0e9
        bytes: 105395
  - name: isiNdebele
    <<: *vukuzenzele
    sources:
      - url: https://raw.githubusercontent.com/dsfsi/Ngram_to_Transformers_LID/1e7c39e591a07a69913a17941a088ce27fe9d593/src/data/Train_test_split/nbl/data/train.txt
        sha256: efb10d0f51edd6e6ed42cf715b63b69cb43650c8862f64223ad52f7c2b0b4559
        bytes: 518109
      - url: https://raw.githubusercontent.com/dsfsi/Ngram_to_Transformers_LID/1e7c39e591a07a69913a17941a088ce27fe9d593/src/data/Train_test_split/nbl/data/dev.txt
        sha256: ca07af5e304c1d00ac3e9f7cb962fa5507cf7a43c87f5ce4e57cafc4ef77ba9e
        bytes: 217150
      - url: https://raw.githubusercontent.com/dsfsi/Ngram_to_Transformers_LID/1e7c39e591a07a69913a17941a088ce27fe9d593/src/data/Train_test_split/nbl/data/test.txt
        sha256: 302a064782930371dbfed914e2778d06bf87e308668bd4d130e7657f61cc3f91
        bytes: 114760
  - name: Siswati
    <<: *vukuzenzele
    sources:
      - url: https://raw.githubusercontent.com/dsfsi/Ngram_to_Transformers_LID/1e7c39e591a07a69913a17941a088ce27fe9d593/src/data/Train_test_split/ssw/data/train.txt
        sha256: 9462d90f980da9f0dd4da8c69d594f5f93c31157ef408d6f7093d5bf26ea6357
        bytes: 546108
      - url: https://raw.githubusercontent.com/dsfsi/Ngram_to_Transformers_LID/1e7c39e591a07a69913a17941a088ce27fe9d593/src/data/Train_test_split/ssw/data/dev.txt
        sha256: 2247466078ba988519ef753bb1175226a7fd2a214843c207dabb319eb3a2aa7c
        bytes: 170513
      - url: https://raw.githubusercontent.com/dsfsi/Ngram_to_Transformers_LID/1e7c39e591a07a69913a17941a088ce27fe9d593/src/data/Train_test_split/ssw/data/test.txt
        sha256: 0940e9c614273d029aa6803534fd32de217145f9df68a00b99fe2c31a2756d07
        bytes: 103956
