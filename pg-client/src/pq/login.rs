//! Opening a connection as `psql` would, and saying why that failed without giving away a password.

use std::ffi::{CStr, CString};
use std::path::Path;
use std::ptr::{NonNull, null, null_mut};

use scd2_core::{Code, Error, Result};

use super::connection::{Connection, terminated};

// libpq links to it by name.
use openssl_sys as _;

/// Where the libpq of Debian and Red Hat looks for a socket. The one that is built in looks in `/tmp`.
const SYSTEM_SOCKETS: &CStr = c"/var/run/postgresql";

/// So that a peer which has vanished is noticed within a minute. The target may say otherwise.
const LASTING: [(&CStr, &CStr); 5] = [
    (c"connect_timeout", c"10"),
    (c"keepalives_idle", c"30"),
    (c"keepalives_interval", c"10"),
    (c"keepalives_count", c"3"),
    (c"tcp_user_timeout", c"60000"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Calls,
    /// It is to last for weeks, with nobody watching.
    Following,
    /// The same, in the protocol of logical replication.
    Replication,
}

/// `target` is a URL, a keyword string or a database's name. What it leaves out comes from the environment.
pub fn connect(
    target: &str,
    purpose: Purpose,
    ask_password: impl FnOnce() -> Option<String>,
) -> Result<Connection> {
    let dbname = terminated(target)?;
    let mut extra: Vec<(&CStr, CString)> = Vec::new();
    if purpose == Purpose::Replication {
        extra.push((c"replication", c"database".into()));
    }
    let mut connection = attempt(&dbname, purpose, &extra)?;
    if !connection.is_open() {
        let defaults = system_defaults(&connection);
        if !defaults.is_empty() {
            extra.extend(defaults);
            connection = attempt(&dbname, purpose, &extra)?;
        }
    }
    if connection.needs_password()
        && !connection.is_open()
        && let Some(password) = ask_password()
    {
        extra.push((c"password", terminated(password)?));
        connection = attempt(&dbname, purpose, &extra)?;
    }
    if connection.is_open() {
        return Ok(connection);
    }
    let cause = connection.text(pq_sys::PQerrorMessage);
    let error = Error::new(Code::ConnectionFailed, "cannot connect to the server");
    Err(match is_well_formed(target, &dbname) {
        true => error.detail(cause),
        false => error.detail(without_quotations(&cause)).hint(
            "Write it as postgresql://user:password@host:port/database, with each @ / ? % of the password percent-encoded, or as host=... dbname=... password='...'.",
        ),
    })
}

/// Where the system's own libpq would have looked, which the one that is built in cannot know.
fn system_defaults(failed: &Connection) -> Vec<(&'static CStr, CString)> {
    let is = |keyword, value: &str| failed.parameter(keyword).unwrap_or_default() == value;
    let socket = format!(
        "{}/.s.PGSQL.{}",
        SYSTEM_SOCKETS.to_string_lossy(),
        failed.text(pq_sys::PQport)
    );
    if is(c"host", "") && is(c"hostaddr", "") && Path::new(&socket).exists() {
        return vec![(c"host", SYSTEM_SOCKETS.into())];
    }
    if is(c"sslrootcert", "system")
        && is(c"sslmode", "verify-full")
        && let Some(bundle) = openssl_probe::probe().cert_file
        && let Ok(bundle) = CString::new(bundle.into_os_string().into_encoded_bytes())
    {
        return vec![
            (c"sslrootcert", bundle),
            (c"sslmode", c"verify-full".into()),
        ];
    }
    Vec::new()
}

fn attempt(dbname: &CStr, purpose: Purpose, extra: &[(&CStr, CString)]) -> Result<Connection> {
    // What comes after `dbname` wins over what that spells out.
    let own = [
        (c"fallback_application_name", c"scd2"),
        (c"dbname", dbname),
        (c"client_encoding", c"UTF8"),
    ];
    let lasting = LASTING.into_iter().filter(|_| purpose != Purpose::Calls);
    let all = lasting
        .chain(own)
        .chain(extra.iter().map(|(key, value)| (*key, value.as_c_str())));
    let (keys, values): (Vec<_>, Vec<_>) = all
        .map(|(key, value)| (key.as_ptr(), value.as_ptr()))
        .chain([(null(), null())])
        .unzip();
    // SAFETY: both lists end in null, and the connection is new.
    unsafe {
        let raw = NonNull::new(pq_sys::PQconnectdbParams(keys.as_ptr(), values.as_ptr(), 1));
        raw.map(|raw| Connection::own(raw))
            .ok_or_else(|| Error::new(Code::OutOfMemory, "there is no memory for a connection"))
    }
}

/// Otherwise libpq may take a piece of the password for a host, a port or a database, and quote it.
fn is_well_formed(target: &str, terminated: &CStr) -> bool {
    let url = target
        .strip_prefix("postgresql://")
        .or(target.strip_prefix("postgres://"));
    if url.is_none() && !target.contains('=') {
        return !target.contains([':', '@']);
    }
    let after_user = |url: &str| {
        url.find(['@', '/'])
            .is_some_and(|end| url[end + 1..].contains('@'))
    };
    // SAFETY: the text is terminated, and freeing null does nothing.
    let parses = unsafe {
        let options = pq_sys::PQconninfoParse(terminated.as_ptr(), null_mut());
        pq_sys::PQconninfoFree(options);
        !options.is_null()
    };
    parses && !url.is_some_and(after_user)
}

/// From the first quotation mark to the last, since what is quoted may hold more of them.
fn without_quotations(message: &str) -> String {
    match (message.split_once('"'), message.rsplit_once('"')) {
        (Some((before, _)), Some((_, after))) => format!("{before}\"...\"{after}"),
        _ => message.to_owned(),
    }
}
