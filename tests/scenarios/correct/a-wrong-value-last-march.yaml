title: A wrong value last March
about: Ada was in Support for March, which no extract showed. A correction splits her version around that span, and can be undone like a load.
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
      1  | Ada  | Marketing
      2  | Ben  | Finance
  - correct: {key: {id: 1}, values: {department: Support}, from: 2024-03-01, to: 2024-04-01}
    table: |
      name | department | valid_from | valid_to
      Ada  | Sales      | 2024-01-01 | 2024-03-01
      Ada  | Support    | 2024-03-01 | 2024-04-01
      Ada  | Sales      | 2024-04-01 | 2024-06-01
      Ada  | Marketing  | 2024-06-01 |
      Ben  | Finance    | 2024-01-01 |
