title: Renamed columns in a change feed
about: The event log is carried over with its markers, so a late value still carries forward.
spec: |
  key: id
  input: changes
  time: at
  unchanged_marker: same
columns: {id: integer, at: integer, city: text, notes: text}
steps:
  - rows: |
      id | at | city   | notes
      1  | 1  | Oslo   | basic
      1  | 5  | Bergen | same
  - spec: |
      key: id
      input: changes
      time: at
      unchanged_marker: same
      renamed: {town: city, tier: notes}
    columns: {id: integer, at: integer, town: text, tier: text}
    rows: |
      id | at | town  | tier
      1  | 7  | Paris | same
    counts: {versioned: 1}
  - rows: |
      id | at | town | tier
      1  | 3  | Oslo | gold
    table: |
      town   | tier  | valid_from | valid_to
      Oslo   | basic | 1          | 3
      Oslo   | gold  | 3          | 5
      Bergen | gold  | 5          | 7
      Paris  | gold  | 7          |
