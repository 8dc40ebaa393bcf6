\echo Use "ALTER EXTENSION scd2 UPDATE" to load this file. \quit
