title: A correction never creates or revives a key
about: A deletion from before or within its span ends the key, though it is loaded later.
spec: |
  key: id
  input: changes
  time: at
  deleted: gone
columns: {id: integer, rent: integer, at: integer, gone: boolean}
steps:
  - rows: |
      id | rent | at | gone
      1  | 800  | 10 | false
      2  | 800  | 10 | false
  - correct: {key: {id: 1}, values: {rent: 750}, from: 30, to: 40}
  - correct: {key: {id: 2}, values: {rent: 750}, from: 5, to: 40}
  - rows: |
      id | rent | at | gone
      1  |      | 20 | true
      2  |      | 35 | true
    table: |
      id | rent | valid_from | valid_to
      1  | 800  | 10         | 20
      2  | 750  | 10         | 35
  - correct: {key: {id: 1}, values: {rent: 700}, from: 20}
    table: |
      id | rent | valid_from | valid_to
      1  | 800  | 10         | 20
      2  | 750  | 10         | 35
