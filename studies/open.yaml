# The thesis' full design on four open corpora of equal size.
name: open
prepare: {max_words: 350000}
subwords: {units: ["bpe:1000", "bpe:300", "bpe:3000"], rounds: 1}
corpora:
  - name: isiZulu
    url: https://raw.githubusercontent.com/francovdw12/COS760-project/e699d0df6ae41d1fa09f7a091caee5f6691299eb/data/subsets/zul/f025.txt
    sha256: 3218757d59390bbbabbc928bf2ee985c7e3a4cdc1bf0a6b3a0fcd9b3a558f161
    bytes: 3448489
    licence: CC BY 2.5 ZA
    credit: A quarter of the NCHLT isiZulu corpus; Department of Arts and Culture, and CTexT, North-West University
  - name: Xitsonga
    url: https://raw.githubusercontent.com/LauraMartinus/ukuxhumana/211265e37dc2545caf8fba32e6e5f6e5318a9993/bpe/en_ts/ents_parallel.8000.dev.ts
    sha256: 8415adaed9898101487c898986d2f118aa56e1794538137ccf341c20c1ac26f2
    bytes: 4172268
    delete: "@@ "  # Undoes an earlier subword split.
    licence: CC BY 2.5 ZA
    credit: The Autshumato English–Xitsonga corpus; Department of Arts and Culture, and CTexT, North-West University
  - name: Afrikaans
    url: https://raw.githubusercontent.com/LauraMartinus/ukuxhumana/211265e37dc2545caf8fba32e6e5f6e5318a9993/clean/en_af/en_af.train.tar.gz
    sha256: c4e320fd87d17a56915cfcebc853426a75c571223c555ab3d9a211efcb4af4b0
    bytes: 2319021
    member: clean/en_af/enaf_parallel.train.af
    licence: CC BY-NC-SA 2.5 ZA
    credit: The Autshumato English–Afrikaans corpus; Department of Arts and Culture, and CTexT, North-West University
  - name: English
    url: https://raw.githubusercontent.com/LauraMartinus/ukuxhumana/211265e37dc2545caf8fba32e6e5f6e5318a9993/bpe/en_ts/ents_parallel.8000.dev.en
    sha256: 5ab4afa0240af2c8f2cb264b1b30660ac40e99431241865d7f30b83a130e6efb
    bytes: 3612535
    delete: "@@ "  # Undoes an earlier subword split.
    licence: CC BY 2.5 ZA
    credit: The Autshumato English–Xitsonga corpus; Department of Arts and Culture, and CTexT, North-West University
