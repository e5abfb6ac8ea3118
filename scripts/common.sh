# shellcheck shell=bash
# Sourced by the other scripts: moves to the repository's root and puts what scripts/setup installed first on the path.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
DEPS=$PWD/.deps

say() {
    printf '\n== %s\n' "$*"
}

fail() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
    exit 1
}

use_local_toolkit() {
    if [ -x "$DEPS/cuda/bin/nvcc" ]; then
        export CUDA_HOME=$DEPS/cuda PATH=$DEPS/cuda/bin:$PATH
        export LD_LIBRARY_PATH=$DEPS/cuda/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    elif ! command -v nvcc >/dev/null; then
        PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin
    fi
}

is_installed() {
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" = installed ]
}

apt_get() {
    local elevate=()
    if [ "$(id -u)" != 0 ]; then
        command -v sudo >/dev/null || fail "run as root once, for: apt-get $*"
        elevate=(sudo)
    fi
    "${elevate[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@"
}

# One unreachable third-party repository fails the update, and need not stop the installation.
refresh_package_lists() {
    [ -n "${lists_refreshed-}" ] || apt_get update || true
    lists_refreshed=yes
}

install_packages() {
    local package missing=()
    for package; do
        is_installed "$package" || missing+=("$package")
    done
    [ ${#missing[@]} != 0 ] || return 0
    say "Installing ${missing[*]}"
    refresh_package_lists
    apt_get install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# In .deps/venv. The system's Python stays as it is.
pip_run() {
    [ -x "$DEPS/venv/bin/pip" ] || python3 -m venv "$DEPS/venv"
    "$DEPS/venv/bin/python" -m pip --quiet --disable-pip-version-check "$@"
}

pip_install() {
    pip_run install "$@"
}

# configure FOLDER [OPTION...]
configure() {
    local generator=()
    [ -f "$1/CMakeCache.txt" ] || generator=(-G Ninja)
    cmake -S . -B "$1" "${generator[@]}" "${@:2}" >/dev/null
}

use_local_toolkit
