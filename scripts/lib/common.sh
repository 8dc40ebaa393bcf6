# shellcheck shell=bash
# What every script needs. Progress goes to standard error, so standard output is only the result.

set -euo pipefail
shopt -s inherit_errexit

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
# shellcheck disable=SC2034 # Used by the scripts that source this file.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/scd2
# shellcheck disable=SC2034 # Used by the scripts that source this file.
version=$(sed -n 's/^version = "\(.*\)"$/\1/p' "$root/Cargo.toml")
# shellcheck disable=SC2034 # Used by the scripts that source this file.
notices=THIRD-PARTY-NOTICES.txt

say() { printf '==> %s\n' "$*" >&2; }

die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

# Prints the comment at the top of the running script, and fails.
usage() {
  sed -n '2,/^$/s/^# \?//p' "$0" >&2
  exit 2
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif has sudo; then
    sudo "$@"
  else
    die "this step needs root, and sudo is absent. As root, run: $*"
  fi
}

install_system_packages() {
  has apt-get || die "install your system's equivalent of these Debian packages: $*"
  say "Installing system packages: $*"
  as_root sh -c "apt-get update -qq &&
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $*" >&2
}

need_rust() {
  has cargo || die "Rust 1.95 or later is needed: see https://rustup.rs"
  has cc || install_system_packages build-essential
  # OpenSSL is built from source.
  perl -MFindBin -MIPC::Cmd -e 1 2>/dev/null || install_system_packages perl
}

# once DIR COMMAND...: runs COMMAND, which makes DIR, unless an earlier run finished.
# Checkouts share the cache, so it holds a lock.
once() {
  local dir=$1
  shift
  [[ -e $dir/.complete ]] && return
  mkdir -p "$(dirname "$dir")"
  (
    flock 9
    [[ -e $dir/.complete ]] && exit
    say "Installing $(basename "$dir") in $(dirname "$dir")"
    rm -rf "$dir"
    "$@" >&2
    touch "$dir/.complete"
  ) 9>"$dir.lock"
}

conda_client() { command -v micromamba || command -v mamba || command -v conda; }

# conda_create DIR PACKAGE...
conda_create() {
  local client
  client=$(conda_client) || die "${*:2} comes from conda-forge: install micromamba, mamba or conda"
  "$client" create --quiet --yes --override-channels --channel conda-forge --prefix "$@"
}

# Prints the folder for private servers. Postgres refuses to run as root, so root's servers run
# as another user, who may be unable to reach the checkout or the cache.
state_dir() {
  local dir=${SCD2_STATE_DIR:-/var/tmp}/scd2-$EUID
  (umask 022 && mkdir -p "$dir")
  [[ -O $dir && ! -L $dir ]] || die "$dir belongs to another user: set SCD2_STATE_DIR"
  echo "$dir"
}
