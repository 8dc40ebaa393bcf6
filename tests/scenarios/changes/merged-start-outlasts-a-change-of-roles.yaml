title: An inherited start is remembered after a late row has merged it away
about: The table said Oslo at 20. That still holds when the row that moved its start is replaced under other roles.
spec: |
  key: id
  input: changes
  time: at
  layout: {version_id: false, is_current: false, row_hash: false}
existing:
  columns: {id: integer, city: text, tier: text, valid_from: integer, valid_to: integer}
  rows: |
    id | city | tier | valid_from | valid_to
    1  | Oslo | iron | 20         |
columns: {id: integer, at: integer, city: text, tier: text}
steps:
  - rows: |
      id | at | city | tier
      1  | 5  | Oslo | iron
      1  | 40 | Oslo | gold
  - spec: "{key: id, input: changes, time: at, untracked: tier, layout: {version_id: false, is_current: false, row_hash: false}}"
    rows: |
      id | at | city | tier
      1  | 5  | Lund | iron
    table: |
      city | valid_from | valid_to
      Lund | 5          | 20
      Oslo | 20         | 40
      Oslo | 40         |
