//! Turns each prerequisite that `scripts/with-server` found into `cfg(has = "NAME")`.
//! A test that lacks its own is then ignored, with the reason, and does not count as passed.

fn main() {
    println!("cargo::rerun-if-env-changed=SCD2_TEST_HAS");
    println!(
        r#"cargo::rustc-check-cfg=cfg(has, values("adventureworks", "citus", "dpkg", "icu"))"#
    );
    let found = std::env::var("SCD2_TEST_HAS").unwrap_or_default();
    for name in found.split_whitespace() {
        println!(r#"cargo::rustc-cfg=has="{name}""#);
    }
}
