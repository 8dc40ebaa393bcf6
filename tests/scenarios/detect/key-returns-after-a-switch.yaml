title: Keys that were absent when `detect` changed
about: Each is compared by its values when it next comes, and by its hash from then on.
spec: |
  key: id
  layout: {time_type: date}
columns: {id: integer, city: text}
steps:
  - as_of: 2024-01-01
    rows: |
      id | city
      1  | Oslo
      2  | Bergen
      3  | Lund
  - as_of: 2024-01-02
    spec: |
      key: id
      detect: {hash: md5}
      layout: {time_type: date}
    columns: {id: integer, city: text, md5: text}
    rows: |
      id | city | md5
      1  | Oslo | m1
    counts: {versioned: 0}
  - as_of: 2024-01-03
    rows: |
      id | city   | md5
      2  | Bergen | m2
      3  | Paris  | m3
    counts: {versioned: 1}
    table: |
      id | city   | md5 | valid_from
      1  | Oslo   | m1  | 2024-01-01
      2  | Bergen | m2  | 2024-01-01
      3  | Lund   |     | 2024-01-01
      3  | Paris  | m3  | 2024-01-03
  - as_of: 2024-01-04
    rows: |
      id | city   | md5
      2  | Bergen | m4
    counts: {versioned: 1}
