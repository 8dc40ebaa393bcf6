title: One key's story
about: Ada's phone was overwritten, and a wrong move was loaded and undone. The table shows neither. Select her row, and open "This key's story".
gallery: Keeping a history
spec: |
  key: id
  overwrite: [phone]
  keep_revisions: all
  layout:
    time_type: date
columns: {id: integer, name: text, city: text, phone: text}
steps:
  - as_of: 2024-01-01
    rows: |
      id | name | city | phone
      1  | Ada  | Oslo | 0101
  - as_of: 2024-02-01
    rows: |
      id | name | city | phone
      1  | Ada  | Oslo | 0199
    counts: {updated: 1}
  - as_of: 2024-03-01
    rows: |
      id | name | city | phone
      1  | Ada  | Rome | 0199
  - undo: true
    table: |
      name | city | phone | valid_from | valid_to
      Ada  | Oslo | 0199  | 2024-01-01 |
