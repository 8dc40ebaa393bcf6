title: Pruning up to a key's first row leaves its assumed start
about: The deletion at 10 deleted nothing, so it must not end the version that is taken to start at 0.
spec: |
  key: id
  input: changes
  time: at
  deleted: gone
  layout: {first_valid_from: 0}
columns: {id: integer, at: integer, city: text, gone: boolean}
steps:
  - rows: |
      id | at | city | gone
      1  | 10 |      | true
      1  | 20 | Oslo | false
  - prune: {before: 15}
  - rows: |
      id | at | city | gone
      1  | 17 | Lund | false
    table: |
      city | valid_from | valid_to
      Lund | 0          | 20
      Oslo | 20         |
