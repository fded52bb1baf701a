#!/usr/bin/env bash
# Tests whyopt on the compilers that Debian 12 lacks, from conda-forge.
#
#   matrix.sh [--short] [ENTRY...]    an entry is llvm20, gcc15, rust1.88 or the like
#
# The status is 1 if a test failed, and otherwise 75 if a compiler could not be installed.
set -euo pipefail
cd "$(dirname "$0")/.."

root=${WHYOPT_MATRIX:-${XDG_CACHE_HOME:-$HOME/.cache}/whyopt-matrix}
declare -a entries=(llvm18 llvm20 llvm21 gcc11 gcc12 gcc13 gcc14 gcc15 gcc16 rust1.88 rust1.92)
short=
if [[ ${1:-} == --short ]]; then
  short=yes entries=(llvm18 gcc16)
  shift
fi
(($# == 0)) || entries=("$@")
if ! command -v micromamba >/dev/null; then
  echo "The matrix needs micromamba on PATH" >&2
  exit 75
fi

install_entry() {
  local entry=$1 version=${1##*[a-z]}
  local -a packages
  case $entry in
  llvm*) packages=({clang,clangxx,llvmdev,lld,compiler-rt}"=$version") ;;
  gcc*) packages=({gcc,gxx}"=$version") ;;
  rust*) packages=("rust=$version") ;;
  *) echo "$entry is no entry of the matrix" >&2 && exit 2 ;;
  esac
  [[ ! -e $root/$entry/installed ]] || return 0
  rm -rf "${root:?}/$entry"
  micromamba create --yes --quiet --prefix "$root/$entry" --override-channels --channel conda-forge "${packages[@]}" >&2 &&
    touch "$root/$entry/installed"
}

# link_tools ENTRY SUFFIX NAME... puts an entry's programs on PATH, under the names that the tests use.
link_tools() {
  local entry=$1 suffix=$2 name
  mkdir -p "$root/$entry/links"
  for name in "${@:3}"; do
    ln -sf "../bin/$name" "$root/$entry/links/$name$suffix"
  done
  PATH=$root/$entry/links:$PATH
}

use_llvm() {
  link_tools "llvm$1" "-$1" clang clang++ opt llc ld.lld wasm-ld llvm-{config,as,dis,link,objdump,objcopy,profdata,dwp,ar,nm}
  # The tests need the system's headers and libraries, not conda's.
  local bin=$root/llvm$1/bin
  rm -f "$bin"/*.cfg
  echo "--gcc-toolchain=/usr --sysroot=/" | tee "$bin/clang.cfg" >"$bin/clang++.cfg"
}

run() { go test -count=1 -timeout 60m -run "$1" "${@:2}"; }

test_llvm() {
  use_llvm "$1"
  export WHYOPT_TEST_LLVM=$1
  if [[ $short ]]; then
    run 'TestCsmith|TestNoExactTieIsFalse|TestFindings|TestEachSelector|TestLinkTimeOptimization' ./test/e2e/carry ./plugin/cause ./plugin
    return
  fi
  local status=0
  run . ./test/e2e/carry ./plugin ./plugin/cause || status=1
  run 'TestSlowPrograms|TestOnlyTheHotCopy|TestRealCodeIsDeclared|TestKindsAreProvoked' ./test/e2e ./test/catalogtest || status=1
  return $status
}

test_gcc() {
  link_tools "gcc$1" "" gcc g++
  local status=0
  run 'TestBuildIsUntouched/gcc|TestBuildForAProfile/gcc|TestGCCsRecordsAreDeclared|TestAgreesWithTheStandardLibrary' \
    ./internal/toolchain ./test/catalogtest ./internal/format/gccjson || status=1
  [[ $short ]] || run 'TestEachInlinedCopy|TestARefusedCall|TestGCCs|TestAnOuterLoops' ./internal/analysis/locate || status=1
  # GCC 11 has no vectorizer at -O2.
  [[ $short || $1 == 11 ]] || run 'TestRemediesWorkWhereOffered/programs/gcc\.c' ./internal/analysis/rules || status=1
  return $status
}

# A rustc loads the plugin of its LLVM, whose headers come with that entry.
test_rust() {
  link_tools "rust$1" "" rustc cargo
  local llvm
  llvm=$(rustc -vV | sed -n 's/^LLVM version: \([0-9]*\).*/\1/p')
  if ! command -v "llvm-config-$llvm" >/dev/null; then
    install_entry "llvm$llvm" || return 75
    link_tools "llvm$llvm" "-$llvm" llvm-config
  fi
  run 'TestCargo|TestStableRust|TestRust' ./internal/toolchain ./test/e2e
}

declare -a failed=() missing=()
for entry in "${entries[@]}"; do
  echo "== $entry"
  status=0
  if install_entry "$entry"; then
    (export CI=1 && "test_${entry%%[0-9]*}" "${entry##*[a-z]}") || status=$?
  else
    status=75
  fi
  case $status in
  0) ;;
  75) missing+=("$entry") ;;
  *) failed+=("$entry") ;;
  esac
done
((${#missing[@]} == 0)) || echo "Not tested, since conda-forge did not deliver them: ${missing[*]}" >&2
if ((${#failed[@]})); then
  echo "Tests failed with: ${failed[*]}" >&2
  exit 1
fi
((${#missing[@]} == 0)) || exit 75
