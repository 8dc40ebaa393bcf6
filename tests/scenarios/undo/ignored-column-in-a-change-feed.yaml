title: Undoing a load that ignored a column
about: The logged rows keep that column and its markers, so a late value carries forward.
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
      1  | 2  | Oslo   | silver
      1  | 5  | Bergen | same
  - spec: |
      key: id
      input: changes
      time: at
      unchanged_marker: same
      ignore: notes
    rows: |
      id | at | city  | notes
      1  | 7  | Paris | same
  - undo: true
  - rows: |
      id | at | city | notes
      1  | 3  | Oslo | gold
    table: |
      city   | notes  | valid_from | valid_to
      Oslo   | basic  | 1          | 2
      Oslo   | silver | 2          | 3
      Oslo   | gold   | 3          | 5
      Bergen | gold   | 5          |
