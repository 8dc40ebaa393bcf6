title: A feed's loads can be undone after its previous column has left the spec
about: Each change of roles freezes the key, and the second replaces what the first logged of that column.
spec: "{key: id, input: changes, time: at}"
columns: {id: integer, at: integer, city: text, tier: text}
steps:
  - rows: |
      id | at | city | tier
      1  | 5  | Oslo | iron
      1  | 10 | Oslo | gold
      1  | 20 | Lund | gold
  - spec: "{key: id, input: changes, time: at, untracked: tier, previous: {was: city}}"
    rows: |
      id | at | city | tier
      2  | 30 | Pisa | gold
  - rows: |
      id | at | city | tier
      1  | 30 | Lund | gold
  - spec: "{key: id, input: changes, time: at, untracked: tier, ignore: city}"
    rows: |
      id | at | city | tier
      1  | 40 | Lund | gold
  - undo: 2
    table: |
      id | city | tier | valid_from
      1  | Oslo | iron | 5
      1  | Oslo | gold | 10
      1  | Lund | gold | 20
