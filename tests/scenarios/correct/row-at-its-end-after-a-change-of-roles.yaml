title: A late row at a correction's end takes effect, whatever its tie-break
about: The part that starts at 35 has the tie-break of the row at 20, which says nothing of rows at 35.
spec: "{key: id, input: changes, time: at, tie_break: seq}"
columns: {id: integer, at: integer, seq: integer, city: text, tier: text}
steps:
  - rows: |
      id | at | seq | city | tier
      1  | 10 | 0   | Oslo | iron
      1  | 20 | 2   | Oslo | gold
  - correct: {key: {id: 1}, values: {city: Bodø}, from: 20, to: 35}
  - spec: "{key: id, input: changes, time: at, tie_break: seq, overwrite: tier}"
    rows: |
      id | at | seq | city | tier
      1  | 50 | 0   | Pisa | gold
  - spec: "{key: id, input: changes, time: at, tie_break: seq, untracked: tier}"
    rows: |
      id | at | seq | city | tier
      1  | 35 | 0   | Lund | gold
    table: |
      city | valid_from
      Oslo | 10
      Bodø | 20
      Lund | 35
      Pisa | 50
