title: A late snapshot does not reach into pruned time
about: Only versions that had ended go. A snapshot from before their end is refused or skipped, and never spliced.
spec: |
  key: id
  missing: close
  late: splice
  layout: {time_type: integer}
columns: {id: integer, city: text}
steps:
  - as_of: 10
    rows: |
      id | city
      1  | Oslo
      2  | Lund
  - as_of: 20
    rows: |
      id | city
      1  | Bergen
      2  | Lund
  - as_of: 30
    rows: |
      id | city
      1  | Bergen
      2  | Lund
  - prune: {before: 25, versions: true}
    counts: {events: 0, versions: 1}
  - as_of: 10
    rows: |
      id | city
      1  | Oslo
      2  | Lund
    counts: {late: 2}
    table: |
      city   | valid_from | valid_to
      Bergen | 20         |
      Lund   | 10         |
  - as_of: 25
    rows: |
      id | city
      1  | Molde
      2  | Lund
    table: |
      city   | valid_from | valid_to
      Bergen | 20         | 25
      Molde  | 25         | 30
      Bergen | 30         |
      Lund   | 10         |
