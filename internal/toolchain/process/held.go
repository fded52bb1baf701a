package process

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// A Held is a finished run whose output has not been shown.
type Held struct {
	Status int
	// Interrupted is set if the user or the build stopped the program.
	Interrupted    bool
	Stdout, Stderr bytes.Buffer
	setting        Setting
}

// RunHeld is Run with the output held back. If the setting's Stderr is a terminal, the program's
// is one too, so that it colours and wraps its diagnostics as it would have.
func (s Setting) RunHeld(ctx context.Context, command []string) (*Held, error) {
	held := &Held{setting: s}
	s.Stdout, s.Stderr = &held.Stdout, &held.Stderr
	if master, slave := terminalLike(held.setting.Stderr); master != nil {
		s.Stderr = slave
		drained := make(chan struct{})
		go func() {
			held.Stderr.ReadFrom(master) // ends with EIO when the other side closes
			close(drained)
		}()
		defer func() {
			slave.Close()
			<-drained
			master.Close()
		}()
	}
	var err error
	held.Status, held.Interrupted, err = s.run(ctx, command)
	return held, err
}

// Release writes the output where it would have gone.
func (h *Held) Release() error {
	return errors.Join(release(&h.Stderr, h.setting.Stderr), release(&h.Stdout, h.setting.Stdout))
}

func release(output *bytes.Buffer, to io.Writer) error {
	if to == nil {
		return nil
	}
	_, err := output.WriteTo(to)
	return err
}

// terminalLike opens a pseudo-terminal of the same size as stream, if that is a terminal.
func terminalLike(stream io.Writer) (master, slave *os.File) {
	file, ok := stream.(*os.File)
	if !ok {
		return nil, nil
	}
	size, err := unix.IoctlGetWinsize(int(file.Fd()), unix.TIOCGWINSZ)
	if err != nil {
		return nil, nil
	}
	master, err = os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		return nil, nil
	}
	fd := int(master.Fd())
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	// Zeroed modes turn off the translation of line ends, which the real terminal will do.
	if errors.Join(err, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0), unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, size), unix.IoctlSetTermios(fd, unix.TCSETS, &unix.Termios{})) == nil {
		if slave, err = os.OpenFile("/dev/pts/"+strconv.Itoa(number), os.O_RDWR|unix.O_NOCTTY, 0); err == nil {
			return master, slave
		}
	}
	master.Close()
	return nil, nil
}
