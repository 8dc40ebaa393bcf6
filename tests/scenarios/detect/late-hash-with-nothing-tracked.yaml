title: A version keeps its key when a late row gives it another hash
about: No column is tracked, so only its start tells that the version of 10 is still the same one.
spec: "{key: id, input: changes, time: at, untracked: city}"
columns: {id: integer, at: integer, city: text}
steps:
  - rows: |
      id | at | city
      1  | 10 | Oslo
  - spec: "{key: id, input: changes, time: at, untracked: city, detect: {hash: digest}}"
    columns: {id: integer, at: integer, city: text, digest: text}
    rows: |
      id | at | city | digest
      1  | 50 | Oslo | b
  - rows: |
      id | at | city | digest
      1  | 15 | Oslo | a
    table: |
      version_id | digest | valid_from
      1          | a      | 10
      2          | b      | 50
