title: Pruned versions do not come back
about: The whole feed is sent again, and its old rows are skipped.
spec: |
  key: id
  input: changes
  time: at
  deleted: gone
  previous: {was: city}
columns: {id: integer, city: text, at: integer, gone: boolean}
steps:
  - rows: |
      id | city   | at | gone
      1  | Oslo   | 10 |
      1  | Bergen | 20 |
      1  | Molde  | 50 |
  - prune: {before: 40, versions: true}
    counts: {versions: 1}
    table: |
      was    | city   | valid_from | valid_to
      Oslo   | Bergen | 20         | 50
      Bergen | Molde  | 50         |
  - rows: |
      id | city   | at | gone
      1  | Oslo   | 10 |
      1  | Bergen | 20 |
      1  | Molde  | 50 |
      1  |        | 60 | true
    counts: {late: 1}
    table: |
      was    | city   | valid_from | valid_to
      Oslo   | Bergen | 20         | 50
      Bergen | Molde  | 50         | 60
