name: scd2
version: 0.3.0
config-version: 2
# Version 2 does not tell a macro of --sample, which would close every key outside the sample.
require-dbt-version: [">=1.10.0", "<2.0.0"]
