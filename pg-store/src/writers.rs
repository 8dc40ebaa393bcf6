//! The transactions that are open in this database, which any role may list.

use scd2_core::Result;
use scd2_core::data::writers::Writers;

use crate::session::Session;
use crate::times;

/// One that has written nothing counts too, since `now()` will give its rows the time at which it began.
/// Autovacuum has no role.
const OPEN: &str = "
    SELECT virtualxid, false FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'virtualxid' AND mode = 'ExclusiveLock' AND pid <> pg_backend_pid()
      AND datname = current_database() AND usesysid IS NOT NULL
    UNION ALL SELECT transaction::text, true FROM pg_prepared_xacts WHERE database = current_database()";

const CLOCKS: &str = "
    SELECT (extract(epoch FROM clock_timestamp()) * 1e6)::int8,
           CASE WHEN current_setting('transaction_isolation') NOT LIKE 'read %' THEN (extract(epoch FROM now()) * 1e6)::int8 END";

pub fn writers(session: &dyn Session) -> Result<Writers> {
    // A transaction would otherwise keep the first list of sessions that it saw.
    session.query("SELECT FROM pg_stat_clear_snapshot()", &[])?;
    let mut writers = Writers::default();
    for row in session.query(OPEN, &[])? {
        if let [Some(name), is_prepared] = &row[..] {
            writers.open.push(name.clone());
            (writers.prepared).extend((is_prepared.as_deref() == Some("t")).then(|| name.clone()));
        }
    }
    let clocks = session.query(CLOCKS, &[])?.concat();
    let clock = |column: usize| times::from_micros(clocks.get(column)?.as_ref()?);
    Ok(Writers {
        looked_at: clock(0).unwrap_or_default(),
        snapshot_at: clock(1),
        ..writers
    })
}
