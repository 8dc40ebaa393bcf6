title: A correction merges the versions that it makes equal
about: A value that was wrong for one load leaves no trace, and one that only moves a boundary is listed too.
spec: |
  key: id
  layout: {time_type: integer}
columns: {id: integer, city: text}
steps:
  - as_of: 10
    rows: |
      id | city
      1  | Oslo
  - as_of: 20
    rows: |
      id | city
      1  | Olso
  - as_of: 30
    rows: |
      id | city
      1  | Oslo
  - correct: {key: {id: 1}, values: {city: Oslo}, from: 15, to: 25}
    plan: |
      action  | valid_from | changes
      updated | 10         | {"valid_to": [20, 25]}
    table: |
      version_id | city | valid_from | valid_to
      1          | Oslo | 10         | 25
      2          | Olso | 25         | 30
      3          | Oslo | 30         |
  - correct: {key: {id: 1}, values: {city: Oslo}, from: 25, to: 30}
    table: |
      version_id | city | valid_from | valid_to
      1          | Oslo | 10         |
