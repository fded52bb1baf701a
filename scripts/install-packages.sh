#!/usr/bin/env bash
# Installs the Debian 12 packages that "demo" or "test" needs and this machine lacks.
set -euo pipefail

declare -a packages=(g++ libc6-dev clang-22 llvm-22 llvm-22-dev)
if [[ ${1:?usage: install-packages.sh demo|test} == test ]]; then
  packages+=(
    llvm-22-tools lld-22 libclang-rt-22-dev clang-format-22
    clang-19 llvm-19 llvm-19-dev llvm-19-tools lld-19 libclang-rt-19-dev
    binutils dwz mold qemu-user g++-aarch64-linux-gnu binutils-aarch64-linux-gnu
    libstb-dev nlohmann-json3-dev libeigen3-dev libxxhash-dev libjemalloc2 libfmt-dev csmith libcsmith-dev
    linux-perf valgrind python3-yaml python3-pygments zstd xz-utils
    git make cmake ninja-build meson autoconf ccache distcc
    graphviz chromium firefox-esr neovim fonts-dejavu-core shellcheck
  )
  # Debian's plain rustc is too old to write remark files.
  command -v cargo >/dev/null || packages+=(rustc-web cargo-web)
  command -v npm >/dev/null || packages+=(nodejs npm)
fi

# Debian has no DuckDB. Without it, the test of the Parquet queries is skipped.
duckdb=$(dirname "$0")/../bin/duckdb
if [[ $1 == test && ! -x $duckdb/bin/duckdb ]] && ! command -v duckdb >/dev/null && command -v micromamba >/dev/null; then
  echo "Installing DuckDB from conda-forge in bin/duckdb" >&2
  micromamba create --yes --quiet --prefix "$(realpath -m "$duckdb")" --channel conda-forge duckdb-cli >&2 || echo "DuckDB is not installed" >&2
fi

if ! command -v dpkg-query >/dev/null; then
  echo "This is not Debian, so nothing is installed. You need the likes of: ${packages[*]}" >&2
  exit 0
fi

declare -a missing=()
for package in "${packages[@]}"; do
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
done
((${#missing[@]})) || exit 0

echo "Installing Debian packages: ${missing[*]}" >&2
declare -a as_root=()
((EUID == 0)) || as_root=(sudo)
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2
