title: A row that repeats a stored fixed value changes nothing
about: The row that first gave the value was replaced by a deletion, so only the versions still have it.
spec: "{key: id, input: changes, time: at, fixed: born, deleted: gone, unchanged_marker: 9}"
columns: {id: integer, city: text, born: integer, gone: boolean, at: integer}
steps:
  - rows: |
      id | city | born | gone  | at
      1  | Oslo |      | false | 10
      1  | Oslo |      | false | 20
      1  | Oslo | 1980 | false | 40
  - rows: |
      id | city | born | gone | at
      1  | Oslo | 1980 | true | 40
  - rows: |
      id | city | born | gone  | at
      1  | Oslo | 9    | false | 50
      1  | Oslo | 1980 | false | 60
    counts: {versioned: 1, unchanged: 1}
    table: |
      born | valid_from | valid_to
      1980 | 10         | 40
      1980 | 50         |
