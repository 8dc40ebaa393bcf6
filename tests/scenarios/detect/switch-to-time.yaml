title: A switch to detection by time, with a change in an untracked column
about: The values decide for each key's next row, so the change opens a version and is not hidden behind the new time.
spec: |
  key: id
  time: at
  track: city
  others: untracked
columns: {id: integer, at: integer, city: text, phone: text}
steps:
  - as_of: 1
    rows: |
      id | at | city | phone
      1  | 1  | Oslo | old
      2  | 1  | Lund | old
  - as_of: 5
    spec: |
      key: id
      time: at
      detect: time
    rows: |
      id | at | city  | phone
      1  | 5  | Oslo  | new
      2  | 5  | Paris | old
    table: |
      id | at | city  | phone | valid_from
      1  | 1  | Oslo  | old   | 1
      1  | 5  | Oslo  | new   | 5
      2  | 1  | Lund  | old   | 1
      2  | 5  | Paris | old   | 5
