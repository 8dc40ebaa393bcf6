title: A key that has a row in the load that first overwrites a column keeps its log for later rows
about: The last row moves the one at position 78 to time 40, so the deletion at 30 stands.
spec: "{key: id, input: changes, time: at, position: pos, deleted: {column: gone, as: close}}"
columns: {id: integer, at: integer, size: integer, pos: integer, gone: boolean}
steps:
  - rows: |
      id | at | size | pos | gone
      1  | 10 | 0    | 1   | false
      1  | 20 | 1    | 2   | false
  - spec: "{key: id, input: changes, time: at, position: pos, deleted: {column: gone, as: close}, overwrite: size}"
    rows: |
      id | at | size | pos | gone
      1  | 30 | 1    | 20  | true
      1  | 30 | 1    | 78  | false
  - spec: "{key: id, input: changes, time: at, position: pos, deleted: {column: gone, as: close}}"
    rows: |
      id | at | size | pos | gone
      1  | 40 | 1    | 60  | false
    table: |
      id | size | valid_from | valid_to
      1  | 1    | 10         | 20
      1  | 1    | 20         | 30
      1  | 1    | 40         |
