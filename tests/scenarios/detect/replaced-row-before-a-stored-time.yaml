title: A row that replaces a version's first takes effect, though the version has a later row's time
about: The row at 40 left only its time in the version of 20.
spec: "{key: id, input: changes, time: at}"
columns: {id: integer, at: integer, city: text, tier: text}
steps:
  - rows: |
      id | at | city | tier
      1  | 10 | Oslo | iron
      1  | 20 | Oslo | gold
  - spec: "{key: id, input: changes, time: at, detect: time}"
    rows: |
      id | at | city | tier
      1  | 40 | Oslo | gold
  - spec: "{key: id, input: changes, time: at, detect: time, untracked: tier}"
    rows: |
      id | at | city | tier
      1  | 20 | Lund | gold
    table: |
      city | valid_from
      Oslo | 10
      Lund | 20
      Oslo | 40
