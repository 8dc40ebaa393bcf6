title: An old row comes again with a hash, behind a late row
about: The stored version stands as it is, with the late row before it. A later row with its values opens nothing.
spec: |
  key: id
  input: changes
  time: at
  untracked: tier
columns: {id: integer, at: integer, tier: text}
steps:
  - rows: |
      id | at | tier
      1  | 10 | basic
  - spec: |
      key: id
      input: changes
      time: at
      detect: {hash: h}
    columns: {id: integer, at: integer, tier: text, h: text}
    rows: |
      id | at | tier  | h
      1  | 5  | gold  | h2
      1  | 10 | basic | h1
  - rows: |
      id | at | tier  | h
      1  | 40 | basic | h1
    table: |
      tier  | valid_from | valid_to
      gold  | 5          | 10
      basic | 10         |
