title: A spliced extract is cut off
about: It is weighed against the three keys that were open then, and not against the six of today.
spec: |
  key: id
  input: stacked_snapshots
  time: day
  missing: close
  max_missing_fraction: 0.5
columns: {id: integer, day: integer}
steps:
  - rows: |
      id | day
      1  | 10
      2  | 10
      3  | 10
      1  | 30
      2  | 30
      3  | 30
      4  | 30
      5  | 30
      6  | 30
  - override: 'late: splice'
    rows: |
      id | day
      1  | 20
    error: {code: mass_deletion, mentions: [2 of 3]}
