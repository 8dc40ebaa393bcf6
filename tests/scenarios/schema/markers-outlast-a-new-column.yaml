title: A new column leaves "as before" as it was sent
about: A late value still carries forward into the rows that left it unchanged.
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
  - columns: {id: integer, at: integer, city: text, notes: text, colour: text}
    rows: |
      id | at | city   | notes | colour
      1  | 7  | Bergen | same  | red
  - rows: |
      id | at | city | notes | colour
      1  | 3  | Oslo | gold  |
    table: |
      city   | notes | valid_from | valid_to
      Oslo   | basic | 1          | 3
      Oslo   | gold  | 3          | 5
      Bergen | gold  | 5          | 7
      Bergen | gold  | 7          |
