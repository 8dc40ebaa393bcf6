title: Any value in deleted_at marks a deletion
about: The row takes effect at its own time. A later row with NULL there brings the key back.
spec: |
  key: id
  input: changes
  time: at
  deleted: {column: deleted_at, when: not_null}
columns: {id: integer, city: text, at: date, deleted_at: timestamp}
steps:
  - rows: |
      id | city | at         | deleted_at
      1  | Oslo | 2024-01-01 |
      1  | Oslo | 2024-02-01 | 2024-01-31 18:00
      1  | Oslo | 2024-03-01 |
    table: &both |
      city | valid_from | valid_to
      Oslo | 2024-01-01 | 2024-02-01
      Oslo | 2024-03-01 |
  - spec: "{key: id, input: changes, time: at, deleted: {column: deleted_at, value: null, when: not_null}}"
    rows: |
      id | city | at | deleted_at
    error: {code: invalid_spec, mentions: [either]}
    table: *both
