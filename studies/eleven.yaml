# South Africa's eleven spoken official languages, on one government magazine, with a smaller grid. Needs the
# `neural` extra.
name: eleven
split: {rounds: 3}
ngram: {smoothing: fitted-kneser-ney}
rnn: {hidden: [30, 100, 200]}
depth: false
recipes: false
smoothing: {fractions: [1.0]}
data_size: {fractions: [0.25, 0.5, 1.0]}
subwords: {units: ["bpe:1000", char, "bpe:300", "bpe:3000"], orders: [4, 6, 8, 10], hidden: 200, rounds: 1}
neural: {families: [lstm, transformer], units: ["bpe:300", "bpe:1000"], epochs: 10}
corpora:
  - name: Afrikaans
    <<: &vukuzenzele
      split_sentences: true
      licence: CC BY-SA 4.0
      credit: Vuk'uzenzele (GCIS), gathered by Thapelo Sindane and Vukosi Marivate (DSFSI)
    sources:
      - url: https://raw.githubusercontent.com/dsfsi/Ngram_to_Transformers_LID/1e7c39e591a07a69913a17941a088ce27fe9d593/src/data/Train_test_split/af/data/train.txt
        sha256: 5f6f97d580021fa9c1d4e7dc34bbf10953663b61ff45d943f1b31b683de3838c
        bytes: 493108
      - url: https://raw.githubusercontent.com/dsfsi/Ngram_to_Transformers_LID/1e7c39e591a07a69913a17941a088ce27fe9d593/src/data/Train_test_split/af/data/dev.txt
        sha256: d0d4a97a36d7b4ac69cef0a09bc32d9a625d77da4321434561c78091201933bb
        bytes: 157247
      - url: https://raw.githubusercontent.com/dsfsi/Ngram_to_Transformers_LID/1e7c39e591a07a69913a17941a088ce27fe9d593/src/data/Train_test_split/af/data/test.txt
        sha256: 627dea2e231914ac3c03d8ec966d5eeddbe67db4f6723bf1302d451d38594849
        bytes: 100856
  - name: English
    <<: *vukuzenzele
    sources:
      - url: https://raw.githubusercontent.com/dsfsi/Ngram_to_Transformers_LID/1e7c39e591a07a69913a17941a088ce27fe9d593/src/data/Train_test_split/eng/data/train.txt
        sha256: d3a35c74d10c44cc078ded76ed23adfbe14d82c4cb2efd5d50bf9d64c0b4b607
        bytes: 528444
      - url: https://raw.githubusercontent.com/dsfsi/Ngram_to_Transformers_LID/1e7c39e591a07a69913a17941a088ce27fe9d593/src/data/Train_test_split/eng/data/dev.txt
        sha256: 5d18260db5f8c49fac47eb85bef6ab1ab9c0bf8b5425e4f11957586433e0081e
        bytes: 194570
      - url: https://raw.githubusercontent.com/dsfsi/Ngram_to_Transformers_LID/1e7c39e591a07a69913a17941a088ce27fe9d593/src/data/Train_test_split/eng/data/test.txt
        sha256: a44f6d7a5652732e831b4b94d1e4995390b4b3cd308e32205207d525d5eb42ac
        bytes: 108050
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
  - name: isiZulu
    <<: *vukuzenzele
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
  - name: Sepedi
    <<: *vukuzenzele
    sources:
      - url: https://raw.githubusercontent.com/dsfsi/Ngram_to_Transformers_LID/1e7c39e591a07a69913a17941a088ce27fe9d593/src/data/Train_test_split/nso/data/train.txt
        sha256: 6771d714befbf9109f09e6bf1910dcb32abd12b75ef28fc32ecbb6b6c18c9eba
        bytes: 593914
      - url: https://raw.githubusercontent.com/dsfsi/Ngram_to_Transformers_LID/1e7c39e591a07a69913a17941a088ce27fe9d593/src/data/Train_test_split/nso/data/dev.txt
        sha256: c5ae79472dcbef04a86224dbafb313eff95d855e07a46701a46b8d5b2b6f1b68
        bytes: 133568
      - url: https://raw.githubusercontent.com/dsfsi/Ngram_to_Transformers_LID/1e7c39e591a07a69913a17941a088ce27fe9d593/src/data/Train_test_split/nso/data/test.txt
        sha256: cecbef9289487202fcec179f37bca1dd2f3569f143c24ca1e4251ad4e9fcc86b
        bytes: 117749
  - name: Sesotho
    <<: *vukuzenzele
    sources:
      - url: https://raw.githubusercontent.com/dsfsi/Ngram_to_Transformers_LID/1e7c39e591a07a69913a17941a088ce27fe9d593/src/data/Train_test_split/sot/data/train.txt
        sha256: cbe2a86a0225c933c792304ccb175d76cf49e6ed4e809c356bfa8cbc6f4a43c8
        bytes: 574470
      - url: https://raw.githubusercontent.com/dsfsi/Ngram_to_Transformers_LID/1e7c39e591a07a69913a17941a088ce27fe9d593/src/data/Train_test_split/sot/data/dev.txt
        sha256: 5c4859d8cda5fe18e217c397db22cdd9879284a441f430261f35fa3a8824b786
        bytes: 142877
      - url: https://raw.githubusercontent.com/dsfsi/Ngram_to_Transformers_LID/1e7c39e591a07a69913a17941a088ce27fe9d593/src/data/Train_test_split/sot/data/test.txt
        sha256: 2828f03ecc22c9e42b983c1cabf21ecd5a593e6d31a03198875553d41c5e7d3c
        bytes: 114581
  - name: Setswana
    <<: *vukuzenzele
    sources:
      - url: https://raw.githubusercontent.com/dsfsi/Ngram_to_Transformers_LID/1e7c39e591a07a69913a17941a088ce27fe9d593/src/data/Train_test_split/tsn/data/train.txt
        sha256: c8acc08e7c8feca3e92a6fdc8be5ee54653de6157228e53440fe82f8b5782aa6
        bytes: 682899
      - url: https://raw.githubusercontent.com/dsfsi/Ngram_to_Transformers_LID/1e7c39e591a07a69913a17941a088ce27fe9d593/src/data/Train_test_split/tsn/data/dev.txt
        sha256: 48dc4c62c837bf2ab7958d80f7d3b05c62285b0d243119e621c51eb6d6251de5
        bytes: 122571
      - url: https://raw.githubusercontent.com/dsfsi/Ngram_to_Transformers_LID/1e7c39e591a07a69913a17941a088ce27fe9d593/src/data/Train_test_split/tsn/data/test.txt
        sha256: 83a420867f8957637fa18f9bf1ecf79aedb6666e71a60f6d08af5a2bfd18427b
        bytes: 135756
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
  - name: Tshivenda
    <<: *vukuzenzele
    sources:
      - url: https://raw.githubusercontent.com/dsfsi/Ngram_to_Transformers_LID/1e7c39e591a07a69913a17941a088ce27fe9d593/src/data/Train_test_split/ven/data/train.txt
        sha256: 075151d40a85f1f6fadb46189c86f9520dcdf72b881234305c7faa1d7c3a3fb8
        bytes: 620218
      - url: https://raw.githubusercontent.com/dsfsi/Ngram_to_Transformers_LID/1e7c39e591a07a69913a17941a088ce27fe9d593/src/data/Train_test_split/ven/data/dev.txt
        sha256: 3bf4f8667c2c6e6bfe4a82bc3fd085b3320b583e031b58f128d762081a528585
        bytes: 167869
      - url: https://raw.githubusercontent.com/dsfsi/Ngram_to_Transformers_LID/1e7c39e591a07a69913a17941a088ce27fe9d593/src/data/Train_test_split/ven/data/test.txt
        sha256: be2c7dc19a96689c988f3eb55456e7ea9adc561fac3a028a7603b476f7266f1d
        bytes: 124462
  - name: Xitsonga
    <<: *vukuzenzele
    sources:
      - url: https://raw.githubusercontent.com/dsfsi/Ngram_to_Transformers_LID/1e7c39e591a07a69913a17941a088ce27fe9d593/src/data/Train_test_split/tso/data/train.txt
        sha256: 3059a274285d47ab650c43a59c6919626ce1032dcccda1d1ee73d60cd1997984
        bytes: 571333
      - url: https://raw.githubusercontent.com/dsfsi/Ngram_to_Transformers_LID/1e7c39e591a07a69913a17941a088ce27fe9d593/src/data/Train_test_split/tso/data/dev.txt
        sha256: e72eceffb0729e97775e32cb54340c98e12c04e5345778aa63a8f336408890bd
        bytes: 172997
      - url: https://raw.githubusercontent.com/dsfsi/Ngram_to_Transformers_LID/1e7c39e591a07a69913a17941a088ce27fe9d593/src/data/Train_test_split/tso/data/test.txt
        sha256: a066f410637c6da6324f92007d43ee7a376b9dac2891e732bef1f00f62620337
        bytes: 108767
