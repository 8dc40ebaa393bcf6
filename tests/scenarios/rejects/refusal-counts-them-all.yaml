title: A refusal counts every bad row
about: One failed load tells of all the bad rows, whatever is wrong with each. One more than max_rejects refuses it whole.
spec: "key: id"
columns: {id: integer, city: text}
steps:
  - as_of: 2024-01-01
    rows: &rows |
      id | city
      1  | Oslo
      1  | Lima
      2  | Rome
         | Kiev
      3  | Bern
      3  | Graz
    error: {code: null_key, mentions: [5 rows are bad, (id)=(1), (id)=(3), max_rejects]}
  - as_of: 2024-01-01
    override: "max_rejects: 4"
    rows: *rows
    error: {code: null_key, mentions: [max_rejects is 4]}
  - as_of: 2024-01-01
    override: "max_rejects: 5"
    rows: *rows
    counts: {added: 1, rejected: 5}
