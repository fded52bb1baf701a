package lsp

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/uri"

	"github.com/whyopt/whyopt/internal/analysis/report"
)

// A workspace is the real paths of the folders that the editor has open. There is at least one.
type workspace []string

// mostFolders bounds the search for profiles, which goes from the top down.
const mostFolders = 2000

// holds reports whether a real path is in one of the folders.
func (w workspace) holds(path string) bool {
	return slices.ContainsFunc(w, func(folder string) bool {
		relative, err := filepath.Rel(folder, path)
		return err == nil && filepath.IsLocal(relative)
	})
}

// ran reports whether a session has samples in code from the workspace.
func (w workspace) ran(session *report.Session) bool {
	elsewhere := map[string]bool{"": true}
	for _, binary := range session.Binaries() {
		for _, in := range binary.Sampled() {
			for _, frame := range binary.Frames(in.Address) {
				if file := frame.Location.File; !elsewhere[file] && w.holds(realPath(file)) {
					return true
				}
				elsewhere[frame.Location.File] = true
			}
		}
	}
	return false
}

// folders returns the workspace's and those within, less the hidden ones.
func (w workspace) folders() []string {
	found := slices.Clone(w)
	for next := 0; next < len(found) && len(found) < mostFolders; next++ {
		entries, _ := os.ReadDir(found[next]) // one that cannot be read has no profile for us
		for _, entry := range entries {
			if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && entry.Name() != "node_modules" {
				found = append(found, filepath.Join(found[next], entry.Name()))
			}
		}
	}
	return found[:min(len(found), mostFolders)]
}

// realPath gives a file one name, whichever links the compiler and the editor came by.
func realPath(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	return path
}

func pathOf(address uri.URI) string { return realPath(address.FsPath()) }

// A stamp tells one state of a file from another. That of a missing file has only its path.
type stamp struct {
	path           string
	size, modified int64
}

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return stamp{path: path}
	}
	return stamp{path, info.Size(), info.ModTime().UnixNano()}
}

func (s stamp) exists() bool { return s.modified != 0 }
