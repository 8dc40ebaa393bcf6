title: Reinstating a key that an extract lost
about: February's extract left Ben out by mistake, so he was closed until March. Reinstating him fills the gap.
gallery: Keeping a history
spec: |
  key: id
  missing: close
  layout:
    time_type: date
columns: {id: integer, name: text, department: text}
steps:
  - as_of: 2024-01-01
    rows: |
      id | name | department
      1  | Ada  | Sales
      2  | Ben  | Finance
  - as_of: 2024-02-01
    rows: |
      id | name | department
      1  | Ada  | Sales
    counts: {closed: 1}
  - as_of: 2024-03-01
    rows: |
      id | name | department
      1  | Ada  | Sales
      2  | Ben  | Support
  - correct: {key: {id: 2}, exists: true, from: 2024-02-01, to: 2024-03-01}
    table: |
      name | department | valid_from | valid_to
      Ada  | Sales      | 2024-01-01 |
      Ben  | Finance    | 2024-01-01 | 2024-03-01
      Ben  | Support    | 2024-03-01 |
