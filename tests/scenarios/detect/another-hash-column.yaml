title: Another hash column, and a change in the same load
about: The stored hashes say nothing of the new ones, so the values decide.
spec: |
  key: id
  detect: {hash: md5}
  layout: {time_type: date}
columns: {id: integer, city: text, md5: text}
steps:
  - as_of: 2024-01-01
    rows: |
      id | city | md5
      1  | Oslo | m1
      2  | Lund | m2
  - as_of: 2024-01-02
    spec: |
      key: id
      detect: {hash: sha}
      ignore: md5
      layout: {time_type: date}
    columns: {id: integer, city: text, sha: text}
    rows: |
      id | city   | sha
      1  | Bergen | s3
      2  | Lund   | s2
    counts: {versioned: 1}
    table: |
      id | city   | sha | valid_from
      1  | Oslo   |     | 2024-01-01
      1  | Bergen | s3  | 2024-01-02
      2  | Lund   | s2  | 2024-01-01
