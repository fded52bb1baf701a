package sampler

import (
	"bytes"
	"fmt"
	"os"
	"strings"

	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/profile/stacks"
	"github.com/whyopt/whyopt/internal/profile/tracee"
	"github.com/whyopt/whyopt/internal/program/object"
)

// setMappings replaces a process's mappings by those in the text of its maps.
func (s *session) setMappings(pid int, maps []byte) {
	s.Forget(pid)
	for m := range tracee.ExecutableMappings(maps) {
		s.Map(pid, m)
	}
}

// describe identifies a file while the program runs, since it may be gone afterwards.
func (s *session) describe(file stacks.File) *stacks.Image {
	switch bucket := profile.BucketOf(file.Path); bucket {
	case "":
	case profile.VDSO:
		return s.NewImage(profile.Module{Path: bucket}, openVDSO)
	default:
		return s.NewImage(profile.Module{Path: bucket}, nil)
	}
	if b := s.jit.images[file.Path]; b != nil {
		return s.NewImage(b.Module, func() (*object.File, error) { return object.Open(b.Path) })
	}
	name, process := strings.TrimSuffix(file.Path, " (deleted)"), fmt.Sprintf("/proc/%d/", s.pid)
	// The process may have a root of its own, and its executable may have been replaced since it started.
	paths := []string{process + "root" + file.Path, file.Path}
	if executable, _ := os.Readlink(process + "exe"); executable == file.Path && name != file.Path {
		paths = []string{process + "exe"}
	}
	for _, path := range paths {
		b, err := profile.Identify(path)
		if err != nil {
			continue
		}
		b.Path = name
		return s.NewImage(b.Module, func() (*object.File, error) {
			if opened, err := object.Open(path); err == nil || !s.ended {
				return opened, err
			}
			return object.Open(file.Path)
		})
	}
	return s.NewImage(profile.Module{Path: name}, nil)
}

// openVDSO reads this process's vdso, which is the same as the program's.
func openVDSO() (*object.File, error) {
	for m := range tracee.ExecutableMappings(tracee.Maps(os.Getpid())) {
		if m.File.Path == profile.VDSO {
			file, err := object.Read(bytes.NewReader(tracee.ReadMemory(os.Getpid(), uint64(m.Start), make([]byte, m.End-m.Start))))
			return &object.File{File: file}, err
		}
	}
	return nil, os.ErrNotExist
}
