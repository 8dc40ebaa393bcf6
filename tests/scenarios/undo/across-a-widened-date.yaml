title: Undoing a feed from before a date became a timestamp
about: The log goes back too, so a late row finds only the first one.
spec: |
  key: id
  input: changes
  time: at
columns: {id: integer, at: integer, born: date}
steps:
  - rows: |
      id | at | born
      1  | 10 | 2024-01-01
  - rows: |
      id | at | born
      1  | 20 | 2024-01-02
  - columns: {id: integer, at: integer, born: timestamp}
    rows: |
      id | at | born
      1  | 30 | 2024-01-03 12:00
  - undo: 2
    table: |
      born       | valid_from | valid_to
      2024-01-01 | 10         |
    check: [stale_hash]
  - rows: |
      id | at | born
      1  | 15 | 2024-01-04 12:00
    table: |
      born             | valid_from | valid_to
      2024-01-01       | 10         | 15
      2024-01-04 12:00 | 15         |
