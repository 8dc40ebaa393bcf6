title: A pruning leaves the past of the versions that stay
about: One load ended a version and added an older one. Once that is pruned, the first still shows as open before the load.
spec: |
  key: id
  input: changes
  time: at
  keep_revisions: all
columns: {id: integer, at: integer, v: integer}
steps:
  - rows: |
      id | at | v
      1  | 10 | 1
  - rows: |
      id | at | v
      1  | 5  | 0
      1  | 30 | 2
  - prune: {before: "13", versions: true}
    table: |
      id | v | valid_from | valid_to
      1  | 1 | 10         | 30
      1  | 2 | 30         |
