package mirror

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// enterFlag is the first argument of a whyopt that starts in a new mount namespace.
const enterFlag = "--enter-overlay"

// An entrance is its second argument. With Probed set, it only tries to write in that folder.
type entrance struct {
	View   overlay
	Probed string
}

// Enter mounts a view if the program's command line asks for that. It returns the command line that
// is left to run, or nil if there is none.
func Enter(args []string) (rest []string, err error) {
	if len(args) < 3 || args[1] != enterFlag {
		return args, nil
	}
	var e entrance
	if err := json.Unmarshal([]byte(args[2]), &e); err != nil {
		return nil, err
	}
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if err := e.View.mount(); err != nil {
		return nil, err
	}
	if e.Probed != "" {
		dir, err := os.MkdirTemp(e.Probed, "")
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	if rest = append([]string{path}, args[3:]...); !e.View.Unprivileged {
		return rest, nil
	}
	// What is run must not have the namespace's capabilities. Each thread has its own, so start afresh.
	runtime.LockOSThread()
	if err := unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0); err != nil {
		return nil, err
	}
	return nil, syscall.Exec(path, rest, os.Environ())
}

// mount makes every file system read-only, and lays the covers over that. It leaves the process in
// the scratch folder, from which the layers are named: their own paths may come to be covered.
func (o *overlay) mount() error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("making the mounts private: %w", err)
	}
	mounts, err := mountPoints()
	if err != nil {
		return err
	}
	shared := append([]string{o.Scratch}, o.Caches...)
	handles := make([]string, len(shared))
	for i, dir := range shared {
		if err := unix.Mount(dir, dir, "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
			return fmt.Errorf("binding %s: %w", dir, err)
		}
		if handles[i], err = handle(dir); err != nil {
			return err
		}
	}
	for _, dir := range mounts {
		if slices.ContainsFunc(append([]string{"/dev", "/proc", "/sys"}, shared...), func(open string) bool { return Holds(open, dir) }) {
			continue
		}
		// A mount that cannot be reached cannot be written to either.
		err := unix.MountSetattr(unix.AT_FDCWD, dir, unix.AT_NO_AUTOMOUNT, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
		if err != nil && dir == "/" {
			return fmt.Errorf("making / read-only: %w", err)
		}
	}
	if err := os.Chdir(o.Scratch); err != nil {
		return err
	}
	work, err := os.MkdirTemp(o.relative(filepath.Dir(o.Layers[0])), "work")
	if err != nil {
		return err
	}
	own := len(o.Covers) - 1
	for i, c := range o.Covers[:own] {
		if err := o.cover(i, work); err != nil && c.Needed {
			return fmt.Errorf("overlaying %s: %w", c.Dir, err)
		}
	}
	for i, dir := range shared {
		if err := unix.Mount(handles[i], dir, "", unix.MS_BIND, ""); err != nil {
			return fmt.Errorf("binding %s: %w", dir, err)
		}
	}
	return o.cover(own, work)
}

func (o *overlay) relative(path string) string { return strings.TrimPrefix(path, o.Scratch+"/") }

// handle returns a name for a folder that has no comma or colon, and outlasts mounts over it.
func handle(dir string) (string, error) {
	fd, err := unix.Open(dir, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return "", &os.PathError{Op: "open", Path: dir, Err: err}
	}
	return fmt.Sprint("/proc/self/fd/", fd), nil
}

func (o *overlay) cover(index int, work string) error {
	dir, number := o.Covers[index].Dir, strconv.Itoa(index)
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	original, err := handle(dir)
	if err != nil {
		return err
	}
	var lower []string
	for _, layer := range o.Layers[1:] {
		if _, err := os.Stat(filepath.Join(o.relative(layer), number)); err == nil {
			lower = append(lower, filepath.Join(o.relative(layer), number))
		}
	}
	if len(lower) > 0 && Holds(dir, o.Scratch) {
		if original, err = alias(original, filepath.Join(work, "alias")); err != nil {
			return err
		}
	}
	upper, work := filepath.Join(o.relative(o.Layers[0]), number), filepath.Join(work, number)
	if err := errors.Join(os.MkdirAll(upper, 0o700), os.Chmod(upper, info.Mode()|0o700), os.Mkdir(work, 0o700)); err != nil {
		return err
	}
	// Each changed file is whole in its layer, to be read from outside. Nothing need reach the disk.
	options := fmt.Sprintf("lowerdir=%s,upperdir=%s,workdir=%s,index=off,metacopy=off,redirect_dir=nofollow,volatile", strings.Join(append(lower, original), ":"), upper, work)
	if o.Unprivileged {
		options += ",userxattr"
	}
	return unix.Mount("whyopt", dir, "overlay", 0, options)
}

// alias mounts a folder as a file system of its own, since no layer may lie inside another.
func alias(dir, at string) (string, error) {
	if err := os.Mkdir(at, 0o700); err != nil {
		return "", err
	}
	if err := unix.Mount("whyopt", at, "tmpfs", 0, ""); err != nil {
		return "", err
	}
	return at, unix.Mount("whyopt", at, "overlay", unix.MS_RDONLY, "lowerdir="+dir+":"+at)
}

func mountPoints() (points []string, err error) {
	table, err := os.ReadFile("/proc/self/mountinfo")
	unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)
	for line := range strings.Lines(string(table)) {
		points = append(points, unescape.Replace(strings.Split(line, " ")[4]))
	}
	return points, err
}
