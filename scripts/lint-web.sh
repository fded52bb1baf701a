#!/usr/bin/env bash
# Lints, format-checks and type-checks the viewer. With --write, it mends what it can.
set -euo pipefail
cd "$(dirname "$0")/../internal/ui/web"

[[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --no-audit --no-fund --ignore-scripts >&2
node_modules/.bin/biome check --error-on-warnings "$@"
node_modules/.bin/tsc
