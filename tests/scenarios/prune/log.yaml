title: A pruned feed carries on from each key's last old row
about: An older row is skipped as late, a newer one is spliced, and earlier loads can no longer be undone.
spec: |
  key: id
  input: changes
  time: at
columns: {id: integer, city: text, at: integer}
steps:
  - rows: |
      id | city   | at
      1  | Oslo   | 10
      1  | Bergen | 20
      1  | Bergen | 30
      1  | Bergen | 50
      2  | Lund   | 10
  - prune: {before: 40}
    counts: {events: 2, versions: 0}
    table: |
      city   | valid_from | valid_to
      Oslo   | 10         | 20
      Bergen | 20         |
      Lund   | 10         |
  - undo: true
    error: {code: cannot_undo}
  - rows: |
      id | city  | at
      1  | Molde | 25
      1  | Turku | 35
    counts: {late: 1}
    table: |
      city   | valid_from | valid_to
      Oslo   | 10         | 20
      Bergen | 20         | 35
      Turku  | 35         | 50
      Bergen | 50         |
      Lund   | 10         |
  - undo: true
    table: |
      city   | valid_from | valid_to
      Oslo   | 10         | 20
      Bergen | 20         |
      Lund   | 10         |
