title: A key that its column would round is refused
about: Rounded or cut, it would be another member's key, and an erasure or a correction would hit that member.
spec: |
  key: [amount, day, at, code]
columns: {amount: "numeric(5,0)", day: date, at: timestamp(0), code: varchar(2), city: text}
steps:
  - as_of: 2024-01-01
    rows: |
      amount | day        | at                  | code | city
      1      | 2020-05-01 | 2020-05-01 10:00:00 | ab   | Oslo
  - erase: {amount: 1.4, day: "2020-05-01", at: "2020-05-01 10:00:00", code: ab}
    error: {code: invalid_value, mentions: [amount, "1.4"]}
  - erase: {amount: 1, day: "2020-05-01 09:00", at: "2020-05-01 10:00:00", code: ab}
    error: {code: invalid_value, mentions: [day, "09:00"]}
  - erase: {amount: 1, day: "2020-05-01", at: "2020-05-01 10:00:00.4", code: ab}
    error: {code: invalid_value, mentions: ["10:00:00.4"]}
  - erase: {amount: 1, day: "2020-05-01", at: "2020-05-01 10:00:00", code: "ab "}
    error: {code: invalid_value, mentions: [code]}
  - correct:
      key: {amount: 0.6, day: "2020-05-01", at: "2020-05-01 10:00:00", code: ab}
      values: {city: Lund}
    error: {code: invalid_value, mentions: [amount, "0.6"]}
  - erase: {amount: "1.00", day: "2020-05-01T00:00:00", at: "2020-05-01T10:00:00.000", code: ab}
    counts: {removed: 1}
