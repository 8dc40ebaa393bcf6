title: A key's fault does not depend on the order of its rows
about: A row with no time also differs from its key's other row. It is blamed for the time.
spec: "{key: id, time: at, max_rejects: 4}"
columns: {id: integer, at: date}
steps:
  - as_of: 2024-01-02
    rows: |
      id | at
      1  |
      1  | 2024-01-01
      2  | 2024-01-01
      2  |
      3  | 2024-01-01
    rejects: |
      key       | code
      {"id": 1} | null_time
      {"id": 1} | same_key
      {"id": 2} | null_time
      {"id": 2} | same_key
