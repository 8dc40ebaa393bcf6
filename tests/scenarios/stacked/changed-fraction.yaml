title: One extract in the archive has its prices in cents
about: Each extract is weighed alone, so the refusal names it.
spec: |
  key: id
  input: stacked_snapshots
  time: day
  missing: close
  max_changed_fraction: 0.5
columns: {id: integer, day: date, price: integer}
steps:
  - rows: |
      id | day        | price
      1  | 2024-01-01 | 3
      2  | 2024-01-01 | 4
      1  | 2024-01-02 | 300
      2  | 2024-01-02 | 400
      1  | 2024-01-03 | 3
      2  | 2024-01-03 | 4
    error: {code: mass_change, mentions: [snapshot of 2024-01-02, 2 of 2]}
  - rows: |
      id | day        | price
      1  | 2024-01-01 | 3
      2  | 2024-01-01 | 4
      1  | 2024-01-02 | 5
      2  | 2024-01-02 | 4
      1  | 2024-01-03 | 5
      2  | 2024-01-03 | 6
    counts: {added: 2, versioned: 2}
