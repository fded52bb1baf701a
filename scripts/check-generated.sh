#!/usr/bin/env bash
# Fails if go generate would change a file. It works on a copy, so the checkout stays as it is.
set -euo pipefail
cd "$(dirname "$0")/.."

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
tar -c --exclude ./.git --exclude ./bin --exclude ./dist --exclude node_modules . | tar -x -C "$copy"
(cd "$copy" && GOFLAGS="$(go env GOFLAGS) -trimpath" go generate ./...)
if ! diff -r -q -x .git -x bin -x dist -x node_modules . "$copy"; then
  echo "Generated files are out of date: run make generate" >&2
  exit 1
fi
