title: A pruned feed keeps its versions when a column becomes overwritten
about: The version at 60 opened while the city was tracked, and it stays. A late row with another city opens none.
spec: |
  key: id
  input: changes
  time: at
columns: {id: integer, city: text, plan: text, at: integer}
steps:
  - rows: |
      id | city | plan | at
      1  | Oslo | free | 10
      1  | Oslo | free | 20
  - prune: {before: 23}
    counts: {events: 1, versions: 0}
  - rows: |
      id | city   | plan | at
      1  | Oslo   | free | 50
      1  | Bergen | free | 60
  - spec: |
      key: id
      input: changes
      time: at
      overwrite: [city]
    rows: |
      id | city   | plan | at
      1  | Bergen | paid | 70
  - rows: |
      id | city   | plan | at
      1  | Bergen | free | 25
    table: |
      city   | plan | valid_from | valid_to
      Bergen | free | 10         | 60
      Bergen | free | 60         | 70
      Bergen | paid | 70         |
