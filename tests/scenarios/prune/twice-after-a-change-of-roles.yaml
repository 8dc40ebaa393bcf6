title: A pruning that is repeated removes nothing more
about: The first pruning cuts the log where a correction split a version, after a change of roles.
spec: "{key: id, input: changes, time: at}"
columns: {id: integer, rent: integer, floor: integer, at: integer}
steps:
  - rows: |
      id | rent | floor | at
      1  | 800  | 1     | 10
      1  | 800  | 2     | 20
      1  | 800  | 2     | 40
  - spec: "{key: id, input: changes, time: at, ignore: floor}"
    rows: |
      id | rent | floor | at
      1  | 800  | 2     | 60
  - correct: {key: {id: 1}, values: {rent: 750}, from: 35, to: 50}
  - prune: {before: 40, versions: true}
  - prune: {before: 40, versions: true}
    counts: {events: 0, versions: 0}
    table: |
      rent | valid_from | valid_to
      750  | 35         | 50
      800  | 50         |
