title: A correction never blocks the next snapshot
about: >-
  One that ends after the newest snapshot, or starts in the future, is refused. One with no end that starts after
  the newest is withdrawn by an earlier snapshot that disagrees.
spec: |
  key: id
  missing: close
  max_missing_fraction: 1
  layout: {time_type: date}
columns: {id: integer, rent: integer}
steps:
  - as_of: 2024-01-01
    rows: |
      id | rent
      1  | 800
      2  | 800
      3  | 800
  - correct: {key: {id: 1}, values: {rent: 750}, from: 2024-05-01, to: 2024-06-01}
    error: {code: invalid_argument, mentions: [newest snapshot]}
  - correct: {key: {id: 1}, values: {rent: 750}, from: 2924-05-01}
    error: {code: invalid_argument, mentions: [future]}
  - correct: {key: {id: 1}, values: {rent: 750}, from: 2024-05-01}
  - correct: {key: {id: 2}, values: {rent: 750}, from: 2024-05-01}
  - correct: {key: {id: 3}, values: {rent: 750}, from: 2024-05-01}
  - as_of: 2024-02-01
    rows: |
      id | rent
      1  | 820
      3  | 750
    table: |
      id | rent | valid_from | valid_to
      1  | 800  | 2024-01-01 | 2024-02-01
      1  | 820  | 2024-02-01 |
      2  | 800  | 2024-01-01 | 2024-02-01
      3  | 800  | 2024-01-01 | 2024-05-01
      3  | 750  | 2024-05-01 |
