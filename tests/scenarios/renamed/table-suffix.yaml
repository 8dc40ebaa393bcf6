title: A rename behind the view of `table_suffix`
about: The view shows the new name, and the old one again after an undo.
spec: |
  key: id
  input: changes
  time: at
  layout: {table_suffix: _versions}
columns: {id: integer, at: integer, city: text}
steps:
  - rows: |
      id | at | city
      1  | 1  | Oslo
  - spec: |
      key: id
      input: changes
      time: at
      layout: {table_suffix: _versions}
      renamed: {town: city}
    columns: {id: integer, at: integer, town: text}
    rows: |
      id | at | town
      1  | 2  | Bergen
    table: |
      town   | at
      Oslo   | 1
      Bergen | 2
  - undo: true
    table: |
      city | at
      Oslo | 1
