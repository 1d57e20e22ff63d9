# The best model for news in three languages and two scripts, with each article kept whole. Needs the `neural` extra.
name: news
preset: choose
choose: {minutes: 24}
corpora:
  - name: isiXhosa
    <<: &masakhanews
      column: text
      split_sentences: true
      split_by: document
      licence: None is stated, and the text is its publishers'; for measurement only
      credit: MasakhaNEWS (Adelani et al. 2023)
    url: https://raw.githubusercontent.com/masakhane-io/masakhane-news/819be052e79e0a600e0ed4a7356594681cb5c4f3/data/xho/train.tsv
    sha256: 2b01638bee3dca87557ffcbc7507dc1a2bec67e9e2b6426b1e7c87758dccf5f2
    bytes: 2065519
    valid:
      - url: https://raw.githubusercontent.com/masakhane-io/masakhane-news/819be052e79e0a600e0ed4a7356594681cb5c4f3/data/xho/dev.tsv
        sha256: d0f20df11816eb0281493548819ef2cdf126b0e10c78d0a23d16a1e97c250aa7
        bytes: 286562
    test:
      - url: https://raw.githubusercontent.com/masakhane-io/masakhane-news/819be052e79e0a600e0ed4a7356594681cb5c4f3/data/xho/test.tsv
        sha256: 5687dc04056e19403253e28ee52b921351c5cb0257aec21de0a23cb4f9f0ee9a
        bytes: 588526
  - name: Hausa
    <<: *masakhanews
    url: https://raw.githubusercontent.com/masakhane-io/masakhane-news/819be052e79e0a600e0ed4a7356594681cb5c4f3/data/hau/dev.tsv
    sha256: d117ca9ab9c61b2ea0a07b1aab7887597d4c10398eb2b3e02a4f1c87fa62f804
    bytes: 770002
  - name: Amharic
    <<: *masakhanews
    url: https://raw.githubusercontent.com/masakhane-io/masakhane-news/819be052e79e0a600e0ed4a7356594681cb5c4f3/data/amh/dev.tsv
    sha256: b52e2a2a461d373bfdab22827c1544661f4754b6fc156aedf8d8ec9f4603df3b
    bytes: 936017
