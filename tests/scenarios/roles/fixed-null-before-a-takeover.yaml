title: A row from before an inherited history may lack its fixed value
about: The value came later. Only a NULL that follows it is a change.
spec: |
  key: id
  input: changes
  time: at
  fixed: born
  layout: {version_id: false, is_current: false, row_hash: false}
existing:
  columns: {id: integer, city: text, born: integer, valid_from: integer, valid_to: integer}
  rows: |
    id | city | born | valid_from | valid_to
    1  | Oslo | 1980 | 10         |
columns: {id: integer, at: integer, city: text, born: integer}
steps:
  - rows: |
      id | at | city | born
      1  | 5  | Lund |
    table: |
      city | born | valid_from
      Lund | 1980 | 5
      Oslo | 1980 | 10
  - rows: |
      id | at | city | born
      1  | 20 | Oslo |
    error: {code: fixed_changed}
