# Sourced by the CI scripts: installs the programs that they need.

TOOLS="${SETWISE_TOOLS:-$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/.tools}"

# need_conda NAME PACKAGE...: the packages, in $TOOLS/NAME.
need_conda() {
    local prefix="$TOOLS/$1"
    shift
    [ -d "$prefix/bin" ] || micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$@" >&2
}

# need_apt COMMAND PACKAGE
need_apt() {
    command -v "$1" >/dev/null || { apt-get update -qq && apt-get install -y -qq "$2"; } >&2
}

# need_cargo COMMAND VERSION
need_cargo() {
    PATH="$PATH:$TOOLS/cargo/bin"
    command -v "$1" >/dev/null || cargo install --locked --root "$TOOLS/cargo" --version "$2" "$1" >&2
}
