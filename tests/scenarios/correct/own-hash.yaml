title: Under your own hash, a correction lasts until the hash changes
about: The source's row still has the wrong value, and its hash says that it is the same row.
spec: |
  key: id
  detect: {hash: digest}
  layout: {time_type: integer}
columns: {id: integer, city: text, digest: text}
steps:
  - as_of: 10
    rows: &wrong |
      id | city | digest
      1  | Olso | a
  - correct: {key: {id: 1}, values: {city: Oslo}}
  - as_of: 20
    rows: *wrong
    table: |
      city | valid_from
      Oslo | 10
