title: A new column takes a name that was given up
about: The entry that is left in the spec does not rename it too.
spec: |
  key: id
columns: {id: integer, city: text}
steps:
  - as_of: 2024-01-01
    rows: |
      id | city
      1  | Oslo
  - as_of: 2024-01-02
    spec: |
      key: id
      renamed: {town: city}
    columns: {id: integer, town: text, city: text}
    rows: |
      id | town | city
      1  | Oslo | large
    error: {code: ambiguous_column, mentions: [ignore it for one load]}
  - as_of: 2024-01-02
    spec: |
      key: id
      renamed: {town: city}
    columns: {id: integer, town: text}
    rows: |
      id | town
      1  | Oslo
  - as_of: 2024-01-03
    columns: {id: integer, town: text, city: text}
    rows: |
      id | town | city
      1  | Oslo | large
    counts: {versioned: 1}
  - as_of: 2024-01-04
    rows: |
      id | town | city
      1  | Oslo | large
    counts: {unchanged: 1}
    table: |
      town | city
      Oslo |
      Oslo | large
