title: A splice into versions whose hashes are of an old formula
about: Their values decide, so only a real difference splits one.
spec: |
  key: id
  missing: close
  detect: {hash: h}
  layout: {time_type: integer}
columns: {id: integer, city: text, h: text}
steps:
  - as_of: 10
    rows: |
      id | city | h
      1  | Oslo | old1
      2  | Lund | old2
  - as_of: 20
    rows: |
      id | city  | h
      1  | Paris | old3
      2  | Paris | old3
  - as_of: 30
    override: 'rehash: true'
    rows: |
      id | city  | h
      1  | Paris | new3
      2  | Paris | new3
  - as_of: 15
    override: 'late: splice'
    rows: |
      id | city | h
      1  | Oslo | new1
      2  | Rome | new4
    table: |
      id | city  | valid_from
      1  | Oslo  | 10
      1  | Paris | 20
      2  | Lund  | 10
      2  | Rome  | 15
      2  | Paris | 20
