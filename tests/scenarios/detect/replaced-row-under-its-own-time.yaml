title: A feed's row that replaces another is a change, though its time is the stored one
about: The row at 30 had only left its time in the open version. Its replacement has another city.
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
      1  | 30 | Oslo | gold
    counts: {versioned: 0}
  - spec: "{key: id, input: changes, time: at, detect: time, overwrite_current: tier}"
    rows: |
      id | at | city | tier
      1  | 30 | Lund | gold
    table: |
      city | valid_from
      Oslo | 10
      Oslo | 20
      Lund | 30
  - spec: "{key: id, input: changes, time: at, detect: time, position: tier}"
    rows: |
      id | at | city | tier
    error: {code: invalid_spec, mentions: [position, detect]}
