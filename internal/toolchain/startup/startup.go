// Package startup keeps what the Go runtime does as it starts from showing in a build: it replaces
// ignored signals, and it dies where the address space is limited.
package startup

import (
	"os/signal"
	"syscall"
)

// KeepIgnoredSignals ignores the signals that were ignored when the program started, so that its
// children inherit that. The runtime does so only for SIGHUP and SIGINT.
func KeepIgnoredSignals() {
	const ignored = 1 // SIG_IGN
	for _, s := range []syscall.Signal{
		syscall.SIGPIPE, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGALRM, syscall.SIGXCPU, syscall.SIGXFSZ,
	} {
		if inherited[s].handler == ignored {
			signal.Ignore(s)
		}
	}
}

// inherited holds each signal's action, as Entry found it.
var inherited [32]struct{ handler, _, _, _ uintptr }

// Entry is the program's first instruction if it is linked with -E, and is not for calling. It
// fills in inherited. And since the runtime reserves most of a gigabyte before any Go code runs,
// under a lower limit it hands the command line to the shell and withoutRoom.
func Entry()

// These end in NUL, for execve.
var (
	//lint:ignore U1000 Entry reads it, in assembly.
	shell = "/bin/sh\x00"
	//lint:ignore U1000 Entry reads it, in assembly.
	shellOption = "-c\x00"
	//lint:ignore U1000 Entry reads it, in assembly.
	withoutRoom = `
is_compiler() {
  case ${1##*/} in
  *cc | *cc-[0-9]* | *++ | *++-[0-9]* | *clang | *clang-[0-9]* | *ccache | rustc | go) ;;
  *) return 1 ;;
  esac
}
need="whyopt needs 1 GiB of address space, and ulimit -v is $(ulimit -v)"
self=$(command -v "$0")
if is_compiler "$0"; then
  set -- "${0##*/}" "$@"
elif [ $# -gt 1 ] && { [ "$1" = build ] || [ "$1" = --go-toolexec ]; }; then
  shift
  while :; do
    case $1 in
    --profile) shift 2 ;;
    -*) shift ;;
    *) break ;;
    esac
  done
elif ! is_compiler "$1"; then
  echo "whyopt: $need" >&2
  exit 2
fi
program=$1
shift
case $program in */whyopt-shims/*) program=${program##*/} ;; esac
rest=$PATH: kept=
while [ -n "$rest" ]; do
  folder=${rest%%:*} rest=${rest#*:}
  if [ "${folder##*/}" != whyopt-shims ] && ! { is_compiler "$program" && [ "$folder/$program" -ef "$self" ]; }; then
    kept=$kept:$folder
  fi
done
PATH=${kept#:}
if [ -f "$WHYOPT_JOURNAL" ]; then
  echo "notice compiled without remarks: $need" >>"$WHYOPT_JOURNAL"
  echo compiled >>"$WHYOPT_JOURNAL"
else
  echo "whyopt: compiled without remarks: $need" >&2
fi
exec "$program" "$@"
` + "\x00"
)
