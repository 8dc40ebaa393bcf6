title: A correction with no end lasts until the next row, also under a hash
about: The row at 20 has the same hash as the corrected one, and the source's value returns with it.
spec: |
  key: id
  input: changes
  time: at
  detect: {hash: digest}
columns: {id: integer, city: text, digest: text, at: integer}
steps:
  - rows: |
      id | city | digest | at
      1  | Olso | a      | 10
  - correct: {key: {id: 1}, values: {city: Oslo}, from: 10}
  - rows: |
      id | city   | digest | at
      1  | Olso   | a      | 20
      1  | Bergen | b      | 30
    table: |
      city   | valid_from | valid_to
      Oslo   | 10         | 20
      Olso   | 20         | 30
      Bergen | 30         |
