title: A lookback in time
about: A watermark that is a time takes a span, for stamps that were set before their rows arrived.
spec: |
  key: id
  input: changes
  time: at
  watermark: at
  lookback: 2 hours
columns: {id: integer, at: timestamptz}
steps:
  - rows: |
      id | at
      1  | 2024-06-01 12:00
  - rows: |
      id | at
      1  | 2024-06-01 12:00
      2  | 2024-06-01 10:00
      3  | 2024-06-01 09:59:59
    counts: {source_rows: 2, added: 1, unchanged: 1}
    table: |
      id | valid_from
      1  | 2024-06-01 12:00
      2  | 2024-06-01 10:00
