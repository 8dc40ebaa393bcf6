# shellcheck shell=bash
# For scripts that install packages outside the checkout. Starts a server whose Postgres has no extension, sets url,
# and moves to a temporary folder. Both go when the script ends.

# shellcheck source=scripts/lib/postgres.sh
source "$(dirname "${BASH_SOURCE[0]}")/postgres.sh"

work=$(mktemp -d)
server=try_$$
trap '"$root/scripts/server" remove "$server"; rm -rf "$work"' EXIT
destination=$("$root/scripts/server" bare "$server")
url=$("$root/scripts/server" start "$server" fsync=off)
url=${url%/*}
cd "$work"

# sql DATABASE PSQL_ARGUMENT...
sql() { "$pg_bin/psql" "$url/$1" --no-psqlrc --quiet --no-align --tuples-only --set ON_ERROR_STOP=1 "${@:2}"; }

# create_database NAME [TEMPLATE]
create_database() { sql postgres --command "CREATE DATABASE $1 TEMPLATE ${2:-template1}"; }

# The private root has no record of Postgres or libc, so dependencies go unchecked.
server_dpkg() {
  PATH=$PATH:/usr/sbin:/sbin dpkg --root="$destination" --force-not-root --force-depends --log=/dev/null "$@" \
    >"$work/dpkg.log" 2>&1 || die "$(<"$work/dpkg.log")"
}

# install_tarball FILE: unpacks it in the folder tarball, and installs it into the server's Postgres.
install_tarball() {
  rm -rf "$work/tarball"
  mkdir "$work/tarball"
  tar --extract --strip-components 1 --file "$1" --directory "$work/tarball"
  DESTDIR=$destination "$work/tarball/install.sh" >/dev/null
}
