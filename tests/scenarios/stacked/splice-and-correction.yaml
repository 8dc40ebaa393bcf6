title: An old extract comes with a correction of the newest
about: The splice goes by the corrected extract, so a repeat changes nothing.
spec: |
  key: id
  input: stacked_snapshots
  time: day
  missing: close
  late: splice
  track: city
  overwrite_current: phone
columns: {id: integer, day: integer, city: text, phone: text}
steps:
  - rows: |
      id | day | city | phone
      1  | 3   | Oslo | new
  - rows: |
      id | day | city   | phone
      1  | 2   | Oslo   | old
      1  | 3   | Bergen | new
      1  | 4   | Bergen | new
    table: |
      city   | phone | valid_from | valid_to
      Oslo   | old   | 2          | 3
      Bergen | new   | 3          |
  - rows: |
      id | day | city   | phone
      1  | 2   | Oslo   | old
      1  | 3   | Bergen | new
      1  | 4   | Bergen | new
    counts: {versioned: 0, updated: 0}
    table: |
      city   | phone | valid_from | valid_to
      Oslo   | old   | 2          | 3
      Bergen | new   | 3          |
