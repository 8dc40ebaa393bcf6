title: A correction stays when another one no longer agrees with the versions
about: |
  While `floor` is overwritten, its correction is lost from the versions. That is no reason to lose the
  correction of `rent`, which a late row must still lie under.
spec: "{key: id, input: changes, time: at}"
columns: {id: integer, rent: integer, floor: integer, rooms: integer, at: integer}
steps:
  - rows: |
      id | rent | floor | rooms | at
      1  | 800  | 1     | 2     | 10
  - correct: {key: {id: 1}, values: {floor: 7}, from: 10, to: 13}
  - spec: "{key: id, input: changes, time: at, overwrite: floor}"
    rows: |
      id | rent | floor | rooms | at
  - correct: {key: {id: 1}, values: {rent: 750}, from: 10}
  - spec: "{key: id, input: changes, time: at}"
    rows: |
      id | rent | floor | rooms | at
      1  | 800  | 1     | 3     | 10
    table: |
      rent | floor | rooms | valid_from
      750  | 1     | 3     | 10
      750  | 1     | 2     | 13
