//! Whatever connects psql connects the command.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};

use super::{AFTER, BEFORE, FIRST, Managed, SECOND};
use crate::support::{Database, Server, Session, Shell, everything, literal, run, script, tool};

const PASSWORD: &str = "s3cr:et@/ %'ü";
const ENCODED: &str = "s3cr%3Aet%40%2F%20%25%27%C3%BC";

/// Writes a file in the server's data folder, which only the server's own user may do.
fn install(admin: &mut Session, name: &str, text: &str) {
    admin.run(&format!(
        "COPY (SELECT string_to_table({}, E'\\n')) TO PROGRAM 'cat > {name}'",
        literal(text)
    ));
}

#[test]
fn every_way_to_name_a_server_and_a_password() {
    let server = Server::start(&["fsync=off"]);
    let mut it = Managed::within(server.database_without_extension());
    install(
        &mut it.admin,
        "pg_hba.conf",
        "host all all 127.0.0.1/32 scram-sha-256",
    );
    let (role, port, name) = (
        it.url.username().to_owned(),
        it.url.port().unwrap(),
        it.admin.name().to_owned(),
    );
    it.admin.run(&format!(
        "ALTER ROLE {role} PASSWORD {}; SELECT pg_reload_conf()",
        literal(PASSWORD)
    ));
    let shell = Shell::offline();
    shell.write("spec.yaml", "key: id");
    shell.write("password", PASSWORD);
    shell.write(
        "keywords",
        format!(
            "host=127.0.0.1 port={port} user={role} dbname={name} password='{}'",
            PASSWORD.replace('\'', "\\'")
        ),
    );
    shell.write(
        "pgpass",
        format!(
            "127.0.0.1:{port}:*:{role}:{}\n",
            PASSWORD.replace(':', "\\:")
        ),
    );
    shell.write(
        ".pg_service.conf",
        format!("[mart]\nhost=127.0.0.1\nport={port}\nuser={role}\ndbname={name}\n"),
    );
    let (url, variables) = (
        format!("postgresql://{role}:{ENCODED}@127.0.0.1:{port}/{name}"),
        format!("PGHOST=127.0.0.1 PGPORT={port} PGUSER={role}"),
    );
    shell.fail(
        &format!("{FIRST} --db service=mart"),
        3,
        &["no password supplied"],
    );
    for line in [
        format!("{FIRST} --db '{url}?require_auth=scram-sha-256'"),
        format!("{FIRST} --db \"$(<keywords)\""),
        format!("{variables} PGPASSWORD=$(<password) {FIRST} -d {name}"),
        format!(
            "{variables} PGPASSWORD=$(<password) PGDATABASE={name} PGCLIENTENCODING=LATIN1 {FIRST}"
        ),
        format!(
            "(sleep 1; cat password; echo) | script --quiet --return --command '{FIRST} --db service=mart' /dev/null"
        ),
        format!("install -m 600 pgpass .pgpass; {FIRST} --db service=mart"),
        format!("PGSERVICE=mart {FIRST} --source-db '{url}'"),
    ] {
        let said = shell.fail(&line, 0, &["target: load"]);
        assert!(line.contains("script") || !said.contains("s3cr"), "{said}");
    }
    assert_eq!(it.history(), BEFORE);
    assert!(!everything(&mut it.sql).concat().contains("s3cr"));
}

#[test]
fn no_message_shows_a_password() {
    let it = Managed::new();
    let (role, place) = (
        it.url.username(),
        format!("127.0.0.1:{}", it.url.port().unwrap()),
    );
    for connection in [
        format!("postgresql://{role}:hunter2@{place}/postgres"),
        format!("postgresql://{role}:hunter2%zz@{place}/postgres"),
        format!("postgresql://{role}:hunter2@{place}/postgres?sslmod=require"),
        format!("postgresql://{role}:hunter2@[{place}/postgres"),
        format!("postgresql+psycopg://{role}:hunter2@{place}/postgres"),
        format!("jdbc:postgresql://{place}/postgres?password=hunter2"),
        format!("user={role} password=my hunter2"),
        format!("user={role} password=hunter2 sslmode=sure"),
    ] {
        for (line, status) in [
            ("loads --db ", 3),
            (
                "apply target --spec spec.yaml --source source --json --source-db=",
                3,
            ),
            ("apply target ", 2),
            ("apply target --source ", 2),
            ("apply target --spec ", 1),
            ("undo ", 2),
            ("", 2),
        ] {
            let said = it
                .shell
                .fail(&format!("scd2 {line}'{connection}'"), status, &[]);
            assert!(!said.contains("hunter2"), "{line}{connection}: {said}");
        }
    }
}

#[test]
fn tls_verifies_both_ends() {
    let server = Server::start(&["fsync=off"]);
    let it = Managed::within(server.database_without_extension());
    let (shell, mut admin) = (&it.shell, it.admin.connect());
    run(script("tool").args(["--path", "openssl"]));
    let certify = |name: &str, subject: &str, more: &str| {
        shell.run(&format!("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout {name}.key -out {name}.crt -subj /CN={subject} {more}"));
    };
    let signed = "-CA ca.crt -CAkey ca.key -addext basicConstraints=CA:false";
    certify("ca", "ours", "");
    certify("other", "theirs", "");
    certify(
        "server",
        "db.test",
        &format!("{signed} -addext subjectAltName=DNS:db.test"),
    );
    certify("client", it.url.username(), signed);
    for file in ["ca.crt", "server.crt", "server.key"] {
        install(&mut admin, file, &shell.run(&format!("cat {file}")));
    }
    install(
        &mut admin,
        "pg_hba.conf",
        "hostssl all all 127.0.0.1/32 scram-sha-256 clientcert=verify-full",
    );
    admin.run("ALTER SYSTEM SET ssl = on");
    admin.run("ALTER SYSTEM SET ssl_ca_file = 'ca.crt'");
    server.restart();

    let load = |options: &str| {
        format!(
            "{FIRST} --db 'hostaddr=127.0.0.1 host=db.test sslmode=verify-full sslcert=client.crt sslkey=client.key {options}'"
        )
    };
    shell.fail(
        &load("sslrootcert=ca.crt host=wrong.test"),
        3,
        &["does not match host name \"wrong.test\""],
    );
    shell.fail(
        &load("sslrootcert=other.crt"),
        3,
        &["certificate verify failed"],
    );
    shell.fail(
        &load("sslrootcert=system"),
        3,
        &["certificate verify failed"],
    );
    shell.fail(
        &load("sslrootcert=ca.crt sslcert=absent"),
        3,
        &["valid client certificate"],
    );
    assert_eq!(
        shell.run(&load("sslrootcert=ca.crt channel_binding=require")),
        "target: load 1: 3 added"
    );
    assert_eq!(
        shell.run(&format!(
            "SSL_CERT_FILE=ca.crt {}",
            load("sslrootcert=system")
        )),
        "target: load 2: 3 unchanged"
    );
    // Enough rows to fill the socket's buffers, both ways.
    shell.run("psql 'hostaddr=127.0.0.1 sslcert=client.crt sslkey=client.key' -c \"INSERT INTO source SELECT i, repeat('x', 999) FROM generate_series(4, 20003) i\"");
    assert_eq!(
        shell.run(&load("sslrootcert=ca.crt")),
        "target: load 3: 20000 added, 3 unchanged"
    );
}

/// PgBouncer in transaction mode, which takes two server connections in turn.
struct Pooler(Child, url::Url);

impl Pooler {
    fn before(it: &Managed) -> Pooler {
        let (mut url, port) = (
            it.url.clone(),
            TcpListener::bind("127.0.0.1:0")
                .unwrap()
                .local_addr()
                .unwrap()
                .port(),
        );
        it.shell.write(
            "users.txt",
            format!("\"{}\" \"{}\"\n", url.username(), url.password().unwrap()),
        );
        it.shell.write("pgbouncer.ini", format!(
            "[databases]\n* = host=127.0.0.1 port={}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n\
             pool_mode = transaction\ndefault_pool_size = 2\nserver_round_robin = 1\nauth_type = scram-sha-256\nauth_file = users.txt\n",
            url.port().unwrap()
        ));
        // It refuses to run as root.
        let user = (it.shell.run("chmod a+rx .; id -u") == "0").then_some("--user=nobody");
        let mut pooler = tool("pgbouncer");
        let mut child = pooler
            .args(user)
            .args(["--quiet", "pgbouncer.ini"])
            .current_dir(it.shell.folder())
            .stdin(Stdio::null())
            .spawn()
            .unwrap();
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            assert_eq!(child.try_wait().unwrap(), None, "PgBouncer did not start");
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        url.set_port(Some(port)).unwrap();
        Pooler(child, url)
    }
}

impl Drop for Pooler {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn nothing_outlasts_a_transaction_behind_a_pooler() {
    let mut it = Managed::new();
    let pooler = Pooler::before(&it);
    let mut neighbours = [(); 2].map(|()| Session::connect(pooler.1.as_str()));
    let mut states = || {
        let state = "BEGIN; SELECT (SELECT string_agg(name || setting, ' ' ORDER BY name) FROM pg_settings WHERE name <> 'application_name'),
            (SELECT count(*) FROM pg_prepared_statements), (SELECT count(*) FROM pg_cursors), pg_my_temp_schema(),
            (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()), current_user";
        let states = neighbours.each_mut().map(|it| it.value(state));
        neighbours.iter_mut().for_each(|it| it.run("COMMIT"));
        states
    };
    let before = states();
    let pooled = |line: &str| format!("{line} --db {}", pooler.1);
    it.shell.run(&pooled(FIRST));
    it.shell.write("second.csv", "id,v\n1,b\n2,a\n4,a\n");
    it.shell.write("scd2.yaml", "dimensions: [{target: target, file: second.csv}, {target: other, source: source, spec: spec.yaml}]");
    for line in [
        "plan target --file second.csv",
        "apply target --file second.csv",
        "undo target",
        "run",
        "audit",
        "repair target --dry-run=false",
        "loads",
    ] {
        it.shell.run(&pooled(&format!("scd2 {line}")));
    }
    it.shell.fail(&pooled(SECOND), 1, &["late_input"]);
    assert_eq!(it.history(), AFTER);
    assert_eq!(states(), before);
}

#[test]
fn a_source_on_another_server_is_only_read() {
    let (mut it, mut replica) = (Managed::new().pending(), Database::without_extension());
    replica.run("CREATE TABLE people (id, v) AS VALUES (1, 'b'), (2, 'a'), (4, 'a')");
    let from = format!(
        "{SECOND} --source-db '{}?options=-cdefault_transaction_read_only%3Don' --source",
        replica.url()
    );
    it.shell.fail(
        &format!("{from} source"),
        1,
        &["the source's server", "does not exist"],
    );
    replica.run("CREATE VIEW failing AS SELECT id, v FROM people WHERE 1 / (4 - id) < 9");
    it.shell.fail(
        &format!("{from} failing"),
        1,
        &["the source's server", "division by zero"],
    );
    assert_eq!(it.history(), BEFORE);
    it.shell.run(&format!("{from} people --spec spec.yaml"));
    assert_eq!(it.history(), AFTER);
    assert_eq!(
        it.shell.json("scd2 dimensions")[0]["source"],
        "public.source"
    );
}
