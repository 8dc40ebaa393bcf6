title: A pruning does not make an old hash count again
about: Key 2 has had no row since the rehash, so its next one is compared by its values, as it would be unpruned.
spec: |
  key: id
  input: changes
  time: at
  detect: {hash: digest}
columns: {id: integer, city: text, digest: text, at: integer}
steps:
  - rows: |
      id | city | digest | at
      1  | Oslo | a      | 10
      2  | Lund | b      | 10
      2  | Lund | b      | 20
  - override: "rehash: true"
    rows: |
      id | city | digest | at
      1  | Oslo | A      | 30
  - prune: {before: 25}
  - rows: |
      id | city | digest | at
      2  | Lund | B      | 40
    counts: {versioned: 0, updated: 1}
    table: |
      id | digest | valid_from
      1  | A      | 10
      2  | B      | 10
