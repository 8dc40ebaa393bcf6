title: A snapshot can keep its deleted rows
about: A row that is otherwise unchanged closes its key once deleted_at has a value.
spec: |
  key: id
  deleted: {column: deleted_at, when: not_null}
columns: {id: integer, city: text, deleted_at: date}
steps:
  - as_of: 2024-01-01
    rows: |
      id | city | deleted_at
      1  | Oslo |
      2  | Lund | 2023-05-01
    counts: {added: 1}
  - as_of: 2024-02-01
    rows: |
      id | city | deleted_at
      1  | Oslo | 2024-01-20
      2  | Lund | 2023-05-01
    counts: {added: 0, closed: 1}
