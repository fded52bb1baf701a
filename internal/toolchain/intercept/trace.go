package intercept

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/whyopt/whyopt/internal/toolchain/compiler"
	"github.com/whyopt/whyopt/internal/toolchain/process"
)

// errNotTraced means that the command has not run.
var errNotTraced = errors.New("the build cannot be traced")

// isDriver reports whether a program is one that starts the compilers of a build. Only these stay
// traced, and they stop only to fork or exec, so tests, debuggers and sanitizers never meet ptrace.
func isDriver(program string) bool {
	return slices.Contains([]string{
		"make", "gmake", "bmake", "ninja", "ninja-build", "samu", "cmake", "muon", "b", "just", "cargo", "rustup", "python", "perl",
		"sh", "dash", "bash", "zsh", "ksh", "busybox", "env", "xargs", "nice", "time", "timeout", "flock",
	}, strings.TrimRight(filepath.Base(program), "0123456789."))
}

// trace runs a command and turns each compiler that it starts into a call of self.
func trace(ctx context.Context, setting process.Setting, command []string, self string) (status int, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		// One thread is the tracer. It ends with this goroutine, which frees whatever still runs.
		runtime.LockOSThread()
		cmd := setting.Command(ctx, command)
		cmd.SysProcAttr = &syscall.SysProcAttr{Ptrace: true}
		if !isDriver(resolved(cmd.Path)) && !isScript(compiler.Absolute(cmd.Path, setting.Dir)) || cmd.Start() != nil {
			err = errNotTraced
			return
		}
		stop := process.Forward(cmd.Process)
		status, err = follow(cmd.Process.Pid, self)
		stop()
		cmd.Wait() // the process is reaped; this finishes copying its output
		if ctx.Err() != nil {
			err = ctx.Err()
		}
	}()
	<-done
	return status, err
}

func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func isScript(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var start [2]byte
	file.Read(start[:])
	return string(start[:]) == "#!"
}

// follow serves the traced processes until root ends, and returns its status.
func follow(root int, self string) (int, error) {
	const options = unix.PTRACE_O_TRACEFORK | unix.PTRACE_O_TRACEVFORK | unix.PTRACE_O_TRACECLONE | unix.PTRACE_O_TRACEEXEC
	for started := false; ; started = true {
		var wait unix.WaitStatus
		pid, err := unix.Wait4(-1, &wait, unix.WALL|unix.WNOTHREAD, nil)
		switch signal := wait.StopSignal(); {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return 0, fmt.Errorf("waiting for the build: %w", err)
		case pid == root && wait.Exited():
			return wait.ExitStatus(), nil
		case pid == root && wait.Signaled():
			return 128 + int(wait.Signal()), nil
		case !wait.Stopped():
		case !started:
			unix.PtraceSetOptions(pid, options)
			unix.PtraceCont(pid, 0)
		case wait.TrapCause() == unix.PTRACE_EVENT_EXEC:
			if executed(pid, self) {
				unix.PtraceCont(pid, 0)
			} else {
				unix.PtraceDetach(pid)
			}
		case wait.TrapCause() > 0, signal == unix.SIGSTOP, signal == unix.SIGTSTP:
			// A new process starts with SIGSTOP. Ctrl-Z stops whyopt, and so holds these too.
			unix.PtraceCont(pid, 0)
		default:
			unix.PtraceCont(pid, int(signal))
		}
	}
}

// executed deals with a process that has just loaded a program, and reports whether to go on
// tracing it. If anything fails, the program runs as it is.
func executed(pid int, self string) (keep bool) {
	program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid))
	name, address := executedName(pid)
	wanted := compiler.IsCompiler(name) || compiler.IsLauncher(name)
	switch {
	case program == self:
		return false
	case isDriver(program):
		return true
	case wanted:
		redirect(pid, self, address)
	}
	return false
}

// executedName returns the path that a process gave to execve, and where that is in its memory.
func executedName(pid int) (string, uint64) {
	const atExecFn = 31
	vector, _ := os.ReadFile(fmt.Sprintf("/proc/%d/auxv", pid))
	for ; len(vector) >= 16; vector = vector[16:] {
		if binary.NativeEndian.Uint64(vector) == atExecFn {
			address := binary.NativeEndian.Uint64(vector[8:])
			text := make([]byte, unix.PathMax)
			n, _ := unix.PtracePeekData(pid, uintptr(address), text) // stops at the top of the stack
			return unix.ByteSliceToString(text[:n]), address
		}
	}
	return "", 0
}

// redirect makes a process that has not yet run an instruction execute "self build NAME ARGS".
// Its stack holds argc, the pointers of argv, a null, and those of the environment.
func redirect(pid int, self string, name uint64) {
	var registers unix.PtraceRegs
	if unix.PtraceGetRegs(pid, &registers) != nil {
		return
	}
	stack := stackPointer(&registers)
	var count [8]byte
	if _, err := unix.PtracePeekData(pid, uintptr(stack), count[:]); err != nil {
		return
	}
	environment := stack + 8*(binary.NativeEndian.Uint64(count[:])+2)
	// Three pointers take the place of argv[0], argc and the word below; the strings go below them.
	block := []byte("build\x00" + self + "\x00")
	block = append(block, make([]byte, -len(block)&7)...)
	arguments := stack - 8
	verb := arguments - uint64(len(block))
	path := verb + uint64(len("build\x00"))
	for _, pointer := range []uint64{path, verb, name} {
		block = binary.NativeEndian.AppendUint64(block, pointer)
	}
	if _, err := unix.PtracePokeText(pid, uintptr(registers.PC()), []byte(execveCode)); err != nil {
		return
	}
	unix.PtracePokeData(pid, uintptr(verb), block)
	setExecveArguments(&registers, path, arguments, environment)
	unix.PtraceSetRegs(pid, &registers)
}
