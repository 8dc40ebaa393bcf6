title: Only a suppressed key stays away when an archive still holds it
about: Its rows count as late, until the suppression is lifted.
spec: |
  key: id
  input: stacked_snapshots
  time: at
  missing: close
  late: splice
columns: {id: integer, city: text, at: integer}
steps:
  - rows: |
      id | city | at
      1  | Oslo | 10
      2  | Lund | 10
      3  | Riga | 10
      1  | Oslo | 20
      2  | Lund | 20
      3  | Riga | 20
  - erase: {id: 1}
    suppress: true
    counts: {removed: 1}
  - erase: {id: 2}
  - rows: |
      id | city | at
      1  | Oslo | 10
      2  | Lund | 10
      3  | Riga | 10
      1  | Oslo | 20
      2  | Lund | 20
      3  | Riga | 20
    counts: {late: 2}
    table: |
      id
      2
      3
  - erase: {id: 1}
    suppress: false
  - rows: |
      id | city | at
      1  | Oslo | 20
      2  | Lund | 20
      3  | Riga | 20
    table: |
      id
      1
      2
      3
