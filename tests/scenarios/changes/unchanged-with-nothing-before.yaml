title: A marker in the first row of a key
about: NULL is stored with a warning, until an earlier row gives the value.
spec: |
  key: id
  input: changes
  time: at
  unchanged_marker: same
columns: {id: integer, at: integer, city: text, notes: text}
steps:
  - rows: |
      id   | at | city | notes
      4711 | 5  | Oslo | same
    warning: '4711'
    table: |
      city | notes | valid_from
      Oslo |       | 5
  - rows: |
      id   | at | city | notes
      4712 | 5  | Lund | same
    warning: '"notes"'
  - rows: |
      id   | at | city   | notes
      4711 | 1  | Bergen | gold
    table: |
      id   | city   | notes | valid_from
      4711 | Bergen | gold  | 1
      4711 | Oslo   | gold  | 5
      4712 | Lund   |       | 5
