package profile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/whyopt/whyopt/internal/program/object"
)

// A Method is a way of sampling.
type Method string

// The methods.
const (
	Auto   Method = "auto"   // Perf where the kernel allows it, else Ptrace
	Perf   Method = "perf"   // perf_event_open
	Ptrace Method = "ptrace" // stop each running thread on a timer
)

// A Command is a program to run. Its fields mean what they do in os/exec.
type Command struct {
	Args           []string
	Dir            string
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Detached gives the program a process group of its own, which is killed as soon as the context
	// or the program ends.
	Detached bool
}

// RecordOptions says how to sample. The zero value is the default.
type RecordOptions struct {
	// Frequency is the number of samples for each second of CPU time.
	Frequency int
	Method    Method
	// Deep also records the program's behaviour, which adds up to two seconds to the run.
	Deep bool
}

// The default frequencies keep the overhead low, and are prime so as not to beat with a program's timers.
const (
	perfFrequency   = 997
	ptraceFrequency = 499
	maxFrequency    = 20000
)

// stackBytes is how much of a stack a sample takes to find its callers.
const stackBytes = 8 << 10

// A Run is the outcome of a sampled program.
type Run struct {
	Profile *Profile
	// Method is the one that was used, and never Auto.
	Method Method
	// Status is the exit status as a shell gives it: 128 plus Signal if a signal ended the program.
	Status int
	Signal syscall.Signal
}

// Failure says how the program ended, unless it succeeded.
func (r *Run) Failure() string {
	switch {
	case r.Signal != 0:
		return fmt.Sprintf("was ended by %s (%s)", unix.SignalName(r.Signal), r.Signal)
	case r.Status != 0:
		return fmt.Sprintf("exited with status %d", r.Status)
	}
	return ""
}

// Record runs a program and samples its threads and child processes until it exits. A program that
// fails or crashes is no error, and has a profile.
//
// So has one that is interrupted. When ctx ends, the program gets a second to exit, since Ctrl-C has
// reached it too; then it is sent SIGTERM and at last SIGKILL.
func Record(ctx context.Context, command Command, options RecordOptions) (*Run, error) {
	method := cmp.Or(options.Method, Auto)
	switch {
	case len(command.Args) == 0:
		return nil, errors.New("no program to profile")
	case method != Auto && method != Perf && method != Ptrace:
		return nil, fmt.Errorf("unknown sampling method %q: use auto, perf or ptrace", method)
	case options.Frequency < 0 || options.Frequency > maxFrequency:
		return nil, fmt.Errorf("the sampling frequency must be between 1 and %d, not %d", maxFrequency, options.Frequency)
	}
	cmd := exec.Command(command.Args[0], command.Args[1:]...)
	cmd.Dir, cmd.Env = command.Dir, command.Env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = command.Stdin, command.Stdout, command.Stderr
	cmd.WaitDelay = time.Second // a daemon that it leaves behind may hold the pipes
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: command.Detached}
	s := &session{collector: newCollector(), cmd: cmd, profile: &Profile{Taken: time.Now()}}
	s.describe = s.describeLive
	var err error
	onOwnThread(func() { method, err = s.sample(ctx, method, options.Frequency) })
	if err != nil {
		return nil, err
	}
	s.profile.Taken = time.Now()
	run := &Run{Profile: s.finish(s.profile), Method: method, Status: s.status.ExitStatus()}
	if s.status.Signaled() {
		run.Signal = s.status.Signal()
		run.Status = 128 + int(run.Signal)
	}
	return run, nil
}

// A session is one sampled run.
type session struct {
	*collector
	cmd     *exec.Cmd
	profile *Profile
	status  syscall.WaitStatus
}

func (s *session) sample(ctx context.Context, method Method, frequency int) (Method, error) {
	var denied error
	if method != Ptrace {
		events, err := openEvents(cmp.Or(frequency, perfFrequency))
		if err == nil {
			defer events.close()
			return Perf, s.sampleEvents(ctx, events)
		}
		denied = fmt.Errorf("perf_event_open is not available (%w)", err)
		if method == Perf {
			return Perf, fmt.Errorf("%w: use --method ptrace, or allow it with: sysctl kernel.perf_event_paranoid=2", denied)
		}
	}
	err := s.trace(ctx, time.Second/time.Duration(cmp.Or(frequency, ptraceFrequency)))
	if denied != nil && errors.Is(err, syscall.EPERM) {
		err = fmt.Errorf("%w, and neither is ptrace (%w): allow one, as with docker run --cap-add SYS_PTRACE, or bring a profile from valgrind --tool=callgrind --dump-instr=yes", denied, err)
	}
	return Ptrace, err
}

// start starts the program, and ends it when ctx does. Call stop once it has exited.
func (s *session) start(ctx context.Context) (stop func(), err error) {
	if err := s.cmd.Start(); err != nil {
		if lookup, ok := errors.AsType[*exec.Error](err); ok {
			if _, statErr := os.Stat(lookup.Name); statErr == nil {
				return nil, fmt.Errorf("%s is not on PATH; for the file in this folder, write ./%[1]s", lookup.Name)
			}
		}
		return nil, fmt.Errorf("cannot run %s: %w", s.cmd.Args[0], cmp.Or(errors.Unwrap(err), err))
	}
	if s.cmd.SysProcAttr.Setpgid {
		kill := func() { _ = syscall.Kill(-s.cmd.Process.Pid, syscall.SIGKILL) } // the group may be empty
		release := context.AfterFunc(ctx, kill)
		return func() { release(); kill() }, nil
	}
	exited := make(chan struct{})
	release := context.AfterFunc(ctx, func() {
		for i, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
			select {
			case <-exited:
				return
			case <-time.After(time.Second << (2 * i)):
				_ = s.cmd.Process.Signal(signal) // it may have just exited
			}
		}
	})
	return func() { release(); close(exited) }, nil
}

// onOwnThread runs f on a thread that has no children and ends with it. Perf events and tracees
// belong to a thread, and must not mix with what the rest of this process starts.
func onOwnThread(f func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		err := unix.Waitid(unix.P_ALL, 0, new(unix.Siginfo), unix.WEXITED|unix.WNOHANG|unix.WNOWAIT|unix.WNOTHREAD, nil)
		if err != nil && unix.Gettid() != unix.Getpid() {
			f()
			return
		}
		onOwnThread(f)
		runtime.UnlockOSThread()
	}()
	<-done
}

// describeLive identifies a file while the program runs, since it may be gone afterwards.
func (s *session) describeLive(file mappedFile) *image {
	if bucket := bucketOf(file.path); bucket != "" {
		img := s.bucketImage(bucket)
		if bucket == VDSO {
			img.open = openVDSO
		}
		return img
	}
	if b, err := Identify(file.path); err == nil {
		return s.fileImage(b.Module, true)
	}
	return s.fileImage(Module{Path: strings.TrimSuffix(file.path, " (deleted)")}, false)
}

// openVDSO reads this process's vdso, which is the same as the program's.
func openVDSO() (*object.File, error) {
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		return nil, err
	}
	for m, file := range executableMaps(maps) {
		if file.path == VDSO {
			code := make([]byte, m.end-m.start)
			file, err := object.Read(bytes.NewReader(readMemory(os.Getpid(), m.start, code)))
			return &object.File{File: file}, err
		}
	}
	return nil, os.ErrNotExist
}
