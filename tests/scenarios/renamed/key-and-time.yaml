title: The key and the time get new names
about: Neither counts as another key or time, which would be refused.
spec: |
  key: id
  time: at
columns: {id: integer, at: integer, city: text}
steps:
  - as_of: 1
    rows: |
      id | at | city
      1  | 1  | Oslo
      2  | 1  | Lund
  - as_of: 6
    spec: |
      key: code
      time: seen
      renamed: {code: id, seen: at}
    columns: {code: integer, seen: integer, city: text}
    rows: |
      code | seen | city
      1    | 5    | Bergen
      2    | 1    | Lund
    counts: {added: 0, versioned: 1}
    table: |
      code | seen | city   | valid_from
      1    | 1    | Oslo   | 1
      1    | 5    | Bergen | 5
      2    | 1    | Lund   | 1
