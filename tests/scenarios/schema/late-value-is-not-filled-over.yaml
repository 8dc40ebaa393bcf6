title: A late row gives a column that was untracked
about: Its value is tracked, so the next one is a change, though an untracked row lies between them.
spec: |
  key: id
  input: changes
  time: at
  untracked: tier
columns: {id: integer, at: integer, city: text, tier: text}
steps:
  - rows: |
      id | at | city | tier
      1  | 10 | Oslo | basic
  - spec: |
      key: id
      input: changes
      time: at
    rows: |
      id | at | city | tier
      1  | 5  | Oslo | basic
  - rows: |
      id | at | city | tier
      1  | 40 | Oslo | gold
    table: |
      tier  | valid_from | valid_to
      basic | 5          | 40
      gold  | 40         |
