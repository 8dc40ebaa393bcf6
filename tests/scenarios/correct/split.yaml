title: A correction splits a version at its bounds
about: The earliest part keeps the surrogate key, and undo puts the version back whole.
spec: |
  key: id
  layout: {time_type: integer}
columns: {id: integer, city: text}
steps:
  - as_of: 10
    rows: |
      id | city
      1  | Oslo
      2  | Lund
  - as_of: 40
    rows: |
      id | city
      1  | Oslo
      2  | Lund
  - correct: {key: {id: 1}, values: {city: Molde}, from: 20, to: 30}
    plan: |
      action    | valid_from | changes
      versioned | 20         | {"city": ["Oslo", "Molde"]}
      versioned | 30         | {"city": ["Molde", "Oslo"]}
    table: |
      version_id | city  | valid_from | valid_to
      1          | Oslo  | 10         | 20
      3          | Molde | 20         | 30
      4          | Oslo  | 30         |
      2          | Lund  | 10         |
  - correct: {key: {id: 1}, values: {city: Molde}, from: 20, to: 30}
    plan: |
      action
  - undo: true
    table: |
      version_id | city | valid_from | valid_to
      1          | Oslo | 10         |
      2          | Lund | 10         |
