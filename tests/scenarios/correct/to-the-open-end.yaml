title: The target's own open end is no end
about: It is what a query of the open version gives for its end, and means the same as leaving the bound out.
spec: |
  key: id
  layout: {time_type: date, open_end: infinity}
columns: {id: integer, rent: integer}
steps:
  - as_of: 2024-01-01
    rows: |
      id | rent
      1  | 800
  - correct: {key: {id: 1}, values: {rent: 750}, from: 2024-02-01, to: infinity}
    table: |
      rent | valid_from | valid_to
      800  | 2024-01-01 | 2024-02-01
      750  | 2024-02-01 | infinity
