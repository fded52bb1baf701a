package mirror

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// An overlay is a view in which every file has its own path. What is written goes to the first of
// its layers, each of which has a tree for every covered folder.
type overlay struct {
	Scratch string
	Covers  []cover
	Caches  []string
	// Layers are folders in Scratch, newest first.
	Layers []string
	// Unprivileged is set if the mounts need a user namespace.
	Unprivileged bool
}

// A cover is a folder that is overlaid. One that is not Needed stays read-only if that fails.
type cover struct {
	Dir    string
	Needed bool
}

func newOverlay(ctx context.Context, needs Needs, home string) (*overlay, error) {
	o := &overlay{Scratch: needs.Scratch, Layers: []string{filepath.Join(home, "layer")}}
	if err := o.chooseCovers(needs); err != nil {
		return nil, err
	}
	for _, dir := range needs.Caches {
		if dir = Resolve(dir); !Holds(dir, needs.Dir) && os.MkdirAll(dir, 0o777) == nil {
			o.Caches = append(o.Caches, dir)
		}
	}
	if err := errors.Join(os.MkdirAll(o.Own(), 0o700), o.ownFolder(needs.Dir)); err != nil {
		return nil, err
	}
	err := o.probe(ctx, needs.Dir)
	if errors.Is(err, syscall.EPERM) {
		o.Unprivileged = true
		// Without these attributes, a folder that was removed could not be made again.
		if err = unix.Setxattr(home, "user.whyopt", nil, 0); err == nil {
			err = o.probe(ctx, needs.Dir)
		}
	}
	if err != nil {
		return nil, err
	}
	return o, o.prepare(needs)
}

// chooseCovers picks the folders in which a command may well write. The kernel overlays only a
// folder that has no mount beneath it.
func (o *overlay) chooseCovers(needs Needs) error {
	mounts, err := mountPoints()
	if err != nil {
		return err
	}
	isWhole := func(dir string) bool {
		return dir != "/" && !slices.ContainsFunc(mounts, func(mount string) bool { return mount != dir && Holds(dir, mount) })
	}
	add := func(dir string, needed bool) bool {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() || !isWhole(dir) {
			return false
		}
		for !slices.Contains(mounts, dir) && isWhole(filepath.Dir(dir)) && filepath.Dir(dir) != "/usr" {
			dir = filepath.Dir(dir)
		}
		if !slices.ContainsFunc(o.Covers, func(known cover) bool { return known.Dir == dir }) {
			o.Covers = append(o.Covers, cover{dir, needed})
		}
		return true
	}
	for _, dir := range []string{needs.Root, needs.Dir} {
		if dir != "" && !add(dir, true) {
			return fmt.Errorf("%s has other file systems mounted in it", dir)
		}
	}
	places := []string{os.Getenv("HOME"), os.TempDir(), "/var/tmp", "/usr/local"}
	for _, word := range needs.Words {
		for _, path := range pathsIn(word, needs.Dir) {
			places = append(places, path, filepath.Dir(path))
		}
	}
	for _, dir := range []string{"/", needs.Dir} {
		entries, _ := os.ReadDir(dir) // what cannot be listed is read-only
		for _, entry := range entries {
			if dir == "/" || entry.Type() == fs.ModeSymlink {
				places = append(places, filepath.Join(dir, entry.Name()))
			}
		}
	}
	for _, place := range places {
		if place = Resolve(place); filepath.IsAbs(place) && isWritablePlace(place) {
			add(place, false)
		}
	}
	o.Covers = append(o.Covers, cover{o.Own(), true})
	return nil
}

func isWritablePlace(path string) bool {
	return Holds("/usr/local", path) || !isSystem(path) && !slices.ContainsFunc([]string{"/boot", "/etc", "/run", "/lost+found"}, func(dir string) bool {
		return Holds(dir, path) && !Holds("/run/media", path)
	})
}

// probe mounts the view, and writes in its working folder.
func (o *overlay) probe(ctx context.Context, dir string) error {
	cmd, err := o.command(ctx, dir)
	if err != nil {
		return err
	}
	said, err := cmd.CombinedOutput()
	if len(said) > 0 {
		return errors.New(strings.TrimPrefix(string(bytes.TrimSpace(said)), "whyopt: "))
	}
	return err
}

// prepare makes a project's sources new. It also takes over what other users own, which the kernel
// does not copy up in a user namespace.
func (o *overlay) prepare(needs Needs) error {
	now, entries := time.Now(), 0
	root := needs.Root
	if root == "" {
		root = needs.Dir
	}
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil // what the user cannot read, their build cannot either
		}
		info, err := entry.Info()
		switch entries++; {
		case needs.Root == "" && entries > nearbyEntries:
			return fs.SkipAll
		case entries > projectEntries:
			return tooLarge(root)
		case err != nil:
			return nil
		case entry.IsDir() && (path == o.Scratch || entry.Name() == ".git"):
			return fs.SkipDir
		case entry.IsDir() && o.isForeign(path, info):
			return o.ownFolder(path)
		case !info.Mode().IsRegular():
			return nil
		case needs.Root != "" && isSource(path):
			err = o.own(path, now)
		case needs.Root != "" && info.ModTime().After(now):
			err = o.own(path, now.Add(-time.Second))
		case o.isForeign(path, info) && info.Size() <= nearbyBytes:
			err = o.own(path, info.ModTime())
		}
		if os.IsPermission(err) {
			return nil
		}
		return err
	})
}

func (o *overlay) isForeign(path string, info fs.FileInfo) bool {
	stat := info.Sys().(*syscall.Stat_t)
	return o.Unprivileged && (int(stat.Uid) != os.Getuid() || int(stat.Gid) != os.Getgid()) && (info.IsDir() || unix.Access(path, unix.W_OK) == nil)
}

func (o *overlay) Isolation() Isolation                 { return Overlay }
func (o *overlay) Top() string                          { return "" }
func (o *overlay) Own() string                          { return filepath.Join(o.Scratch, "own") }
func (o *overlay) Adopt(word, _ string) (string, error) { return word, nil }

// inLayer returns a file's place in a layer, or "" if it is not covered.
func (o *overlay) inLayer(layer, path string) string {
	for i, c := range slices.Backward(o.Covers) {
		if Holds(c.Dir, path) && (c.Dir == o.Own() || !Holds(o.Scratch, path)) {
			return filepath.Join(layer, strconv.Itoa(i), strings.TrimPrefix(path, c.Dir))
		}
	}
	return ""
}

func (o *overlay) Stored(name string) string {
	name = Resolve(name)
	for _, layer := range o.Layers {
		if _, err := os.Lstat(o.inLayer(layer, name)); err == nil {
			return o.inLayer(layer, name)
		}
	}
	return name
}

// ownFolder puts a folder, and those above it, in the first layer.
func (o *overlay) ownFolder(dir string) error {
	place := o.inLayer(o.Layers[0], dir)
	if _, err := os.Lstat(place); place == "" || err == nil {
		return nil
	}
	mode := fs.ModePerm
	if info, err := os.Stat(o.Stored(dir)); err == nil {
		mode = info.Mode()
	}
	return errors.Join(o.ownFolder(filepath.Dir(dir)), os.MkdirAll(place, 0o700), os.Chmod(place, mode|0o700))
}

// vacate returns the place of a file in the first layer, which is free and has its folder.
func (o *overlay) vacate(path string) (string, error) {
	path = Resolve(path)
	place := o.inLayer(o.Layers[0], path)
	if place == "" {
		return "", fmt.Errorf("%s is on a file system that is not overlaid: use --isolation copy", path)
	}
	return place, errors.Join(o.ownFolder(filepath.Dir(path)), os.RemoveAll(place))
}

func (o *overlay) Write(path string, content []byte) error {
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(o.Stored(path)); err == nil && info.Mode().IsRegular() {
		mode = info.Mode()
	}
	place, err := o.vacate(path)
	if err != nil {
		return err
	}
	if content == nil {
		return unix.Mknod(place, unix.S_IFCHR, 0) // a whiteout
	}
	return os.WriteFile(place, content, mode)
}

// own puts a file in the first layer, with a time.
func (o *overlay) own(path string, modified time.Time) error {
	content, err := os.ReadFile(o.Stored(path))
	if err == nil {
		err = o.Write(path, content)
	}
	if err != nil {
		return err
	}
	return os.Chtimes(o.Stored(path), time.Time{}, modified)
}

func (o *overlay) Touch(path string) error {
	if info, err := os.Stat(o.Stored(path)); err != nil || !info.Mode().IsRegular() || o.inLayer(o.Layers[0], Resolve(path)) == "" {
		return nil
	}
	return o.own(path, time.Now())
}

func (o *overlay) Branch(_ context.Context, home string) (View, error) { return o.Stage(home, nil) }

func (o *overlay) Stage(home string, _ []string) (View, error) {
	branch := *o
	branch.Layers = slices.Concat([]string{filepath.Join(home, "layer")}, o.Layers)
	return &branch, nil
}

func (o *overlay) Command(ctx context.Context, args ...string) (*exec.Cmd, error) {
	return o.command(ctx, "", args...)
}

func (o *overlay) command(ctx context.Context, probed string, args ...string) (*exec.Cmd, error) {
	encoded, err := json.Marshal(entrance{*o, probed})
	if err != nil {
		return nil, err
	}
	cmd, err := self(ctx, append([]string{enterFlag, string(encoded)}, args...)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNS}
	if o.Unprivileged {
		cmd.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  unix.CLONE_NEWNS | unix.CLONE_NEWUSER,
			UidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getuid(), HostID: os.Getuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getgid(), HostID: os.Getgid(), Size: 1}},
			AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_CHOWN},
		}
	}
	return cmd, err
}
