title: Another way to detect changes
about: The switch itself opens no version, and a value that differs is never written over.
spec: |
  key: id
  time: at
columns: {id: integer, v: text, at: date}
steps:
  - as_of: 2024-01-01
    rows: |
      id | v | at
      1  | a | 2024-01-01
  - as_of: 2024-01-03
    spec: |
      key: id
      time: at
      detect: time
    rows: |
      id | v | at
      1  | a | 2024-01-02
    counts: {versioned: 0}
  - as_of: 2024-01-04
    rows: |
      id | v | at
      1  | b | 2024-01-02
    counts: {unchanged: 1}
  - as_of: 2024-01-05
    spec: |
      key: id
      time: at
    rows: |
      id | v | at
      1  | b | 2024-01-02
    counts: {versioned: 1, updated: 0}
    table: |
      v | valid_from | valid_to
      a | 2024-01-01 | 2024-01-02
      b | 2024-01-02 |
