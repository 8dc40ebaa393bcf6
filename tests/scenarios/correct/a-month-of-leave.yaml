title: Retracting a month
about: The extracts kept Ada on the staff through March, when she was away unpaid. A retraction leaves a gap there.
gallery: Keeping a history
spec: |
  key: id
  layout:
    time_type: date
columns: {id: integer, name: text, department: text}
steps:
  - as_of: 2024-01-01
    rows: |
      id | name | department
      1  | Ada  | Sales
      2  | Ben  | Finance
  - as_of: 2024-06-01
    rows: |
      id | name | department
      1  | Ada  | Sales
      2  | Ben  | Finance
  - correct: {key: {id: 1}, exists: false, from: 2024-03-01, to: 2024-04-01}
    table: |
      name | department | valid_from | valid_to
      Ada  | Sales      | 2024-01-01 | 2024-03-01
      Ada  | Sales      | 2024-04-01 |
      Ben  | Finance    | 2024-01-01 |
