title: Undoing a column that was added and then ignored
about: A key that was absent all the while does not stand in the way.
spec: |
  key: id
columns: {id: integer, city: text}
steps:
  - as_of: 2024-01-01
    rows: |
      id | city
      1  | Oslo
  - as_of: 2024-01-02
    columns: {id: integer, city: text, colour: text}
    rows: |
      id | city | colour
      2  | Lund | red
  - as_of: 2024-01-03
    spec: |
      key: id
      ignore: colour
    rows: |
      id | city | colour
      2  | Lund | red
  - undo: 2
    table: |
      id | city
      1  | Oslo
