title: A high date that stands for the open end is no end either
about: So the feed's next row ends the correction.
spec: |
  key: id
  input: changes
  time: at
  layout: {open_end: 9999-12-31}
columns: {id: integer, rent: integer, at: date}
steps:
  - rows: |
      id | rent | at
      1  | 800  | 2024-01-01
  - correct: {key: {id: 1}, values: {rent: 750}, from: 2024-02-01, to: 9999-12-31}
  - rows: |
      id | rent | at
      1  | 820  | 2024-03-01
    table: |
      rent | valid_from | valid_to
      800  | 2024-01-01 | 2024-02-01
      750  | 2024-02-01 | 2024-03-01
      820  | 2024-03-01 | 9999-12-31
