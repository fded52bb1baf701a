#!/usr/bin/env bash
# Runs every formatter and linter. The arguments are the LLVM versions to check the plugin for.
set -euo pipefail
cd "$(dirname "$0")/.."

unformatted=$(go tool gofumpt -l .)
if [[ -n $unformatted ]]; then
  printf 'Not formatted; run go tool gofumpt -w on:\n%s\n' "$unformatted" >&2
  exit 1
fi
git ls-files -z '*.cpp' '*.h' ':!*testdata/*' | xargs -0 clang-format-22 --dry-run --Werror
shellcheck scripts/*.sh .ci/run

go vet ./...
go tool staticcheck ./...
GOARCH=arm64 CGO_ENABLED=0 go vet ./cmd/...

# These are the flags with which whyopt builds the plugin, so the C++ is compiled only once.
export CC=gcc CXX=g++ CGO_CFLAGS='-O1 -g0' CGO_CXXFLAGS='-std=c++17 -O1 -g0 -fno-exceptions'
export CGO_LDFLAGS=-Wl,--unresolved-symbols=ignore-all
GOFLAGS="$(go env GOFLAGS) -trimpath"
export GOFLAGS
for version in "$@"; do
  CGO_CPPFLAGS=-I$("llvm-config-$version" --includedir)
  export CGO_CPPFLAGS
  go vet -tags llvm ./plugin/...
  go tool staticcheck -tags llvm ./plugin/...
done

scripts/lint-web.sh
