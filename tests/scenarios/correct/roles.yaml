title: A correction recomputes derived columns, and refuses what it cannot set
about: An overwritten column is the same in every version, so its span must cover them all. An ignored column keeps its value in every part.
spec: |
  key: id
  overwrite: phone
  previous: {was: city}
  latest: {now: city}
  layout: {time_type: integer}
columns: {id: integer, city: text, phone: text, note: text}
steps:
  - as_of: 10
    rows: |
      id | city | phone | note
      1  | Oslo | 1     | old
  - as_of: 20
    spec: "{key: id, overwrite: phone, ignore: note, previous: {was: city}, latest: {now: city}, layout: {time_type: integer}}"
    rows: |
      id | city   | phone | note
      1  | Bergen | 1     | new
  - correct: {key: {id: 1}, values: {city: Molde}, from: 15, to: 20}
    table: |
      was   | now    | note | city   | valid_from | valid_to
            | Bergen | old  | Oslo   | 10         | 15
      Oslo  | Bergen | old  | Molde  | 15         | 20
      Molde | Bergen |      | Bergen | 20         |
  - correct: {key: {id: 1}, values: {phone: "2"}, from: 15}
    error: {code: invalid_argument, mentions: [must cover them all]}
  - correct: {key: {id: 1}, values: {phone: "2"}}
    table: |
      phone
      2
      2
      2
  - correct: {key: {id: 1}, values: {id: 2}}
    error: {code: invalid_argument, mentions: [part of the key]}
  - correct: {key: {id: 1}, values: {was: Lund}}
    error: {code: invalid_argument, mentions: [derived]}
  - correct: {key: {id: 1}, values: {valid_to: 5}}
    error: {code: invalid_argument, mentions: [bookkeeping]}
  - correct: {key: {id: 1}, values: {cty: Lund}}
    error: {code: unknown_column, mentions: [city]}
  - correct: {key: {id: 1}, values: {city: Lund}, from: 9, to: 9}
    error: {code: invalid_argument, mentions: [later than]}
