title: A new column in a feed with its own hash
about: The load that adds it stores it in place where the hash is the same, and a late row leaves it there.
spec: |
  key: id
  input: changes
  time: at
  detect: {hash: digest}
columns: {id: integer, at: integer, digest: text}
steps:
  - rows: |
      id | at | digest
      1  | 10 | p
      2  | 10 | p
  - columns: {id: integer, at: integer, digest: text, bay: text}
    rows: |
      id | at | digest | bay
      1  | 20 | p      | north
      2  | 20 | q      | south
    counts: {updated: 1, versioned: 1}
  - rows: |
      id | at | digest | bay
      1  | 5  | o      |
    table: |
      id | digest | bay   | valid_from
      1  | o      |       | 5
      1  | p      | north | 10
      2  | p      |       | 10
      2  | q      | south | 20
