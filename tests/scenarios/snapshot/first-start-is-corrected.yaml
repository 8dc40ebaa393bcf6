title: A correction on the first day, under a fixed first start
about: The mistaken values never held, so they are not kept from 1900 until that day.
spec: |
  key: id
  missing: close
  layout: {time_type: date, first_valid_from: 1900-01-01}
columns: {id: integer, city: text}
steps:
  - as_of: 2024-01-01
    rows: |
      id | city
      1  | Olso
      2  | Test
  - as_of: 2024-01-01
    rows: |
      id | city
      1  | Oslo
    table: |
      id | city | valid_from | valid_to
      1  | Oslo | 1900-01-01 |
  - as_of: 2024-01-05
    rows: |
      id | city
      1  | Bergen
      3  | Lnud
  - as_of: 2024-01-05
    rows: |
      id | city
      1  | Bergen
      3  | Lund
    table: |
      id | city   | valid_from | valid_to
      1  | Oslo   | 1900-01-01 | 2024-01-05
      1  | Bergen | 2024-01-05 |
      3  | Lund   | 1900-01-01 |
