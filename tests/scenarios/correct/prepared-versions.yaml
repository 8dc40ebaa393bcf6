title: Prepared versions are corrected whole
about: Their source says where each starts, so none is split.
spec: |
  key: id
  input: versions
  time: at
columns: {id: integer, city: text, at: integer}
steps:
  - rows: |
      id | city | at
      1  | Oslo | 10
      1  | Olso | 20
  - correct: {key: {id: 1}, values: {city: Molde}, from: 25}
    error: {code: invalid_argument, mentions: [whole versions]}
  - correct: {key: {id: 1}, values: {city: Molde}, from: 20}
    table: |
      city
      Oslo
      Molde
