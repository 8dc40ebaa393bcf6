title: After a change of roles, a returning key takes nothing from its past and rewrites none of it
about: The tombstone keeps the NULL of a column that was ignored, and the new version has its own untracked value.
spec: "{key: id, input: changes, time: at, deleted: {column: gone, as: tombstone}, overwrite: note}"
columns: {id: integer, at: integer, city: text, note: text, gone: boolean}
steps:
  - rows: |
      id | at | city | note | gone
      1  | 10 | Oslo |      | false
      1  | 20 | Oslo | seen | false
  - spec: "{key: id, input: changes, time: at, deleted: {column: gone, as: tombstone}, overwrite: note, ignore: city}"
    rows: |
      id | at | city | note | gone
      1  | 30 |      |      | true
  - spec: "{key: id, input: changes, time: at, deleted: {column: gone, as: tombstone}, untracked: note}"
    rows: |
      id | at | city | note | gone
      1  | 40 | Lund |      | false
      1  | 50 | Lund | seen | false
    table: |
      city | note | valid_from | is_deleted
      Oslo | seen | 10         | false
           | seen | 30         | true
      Lund |      | 40         | false
