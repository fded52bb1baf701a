package profile

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/whyopt/whyopt/internal/program/cache"
)

// imagesKeptFor is how long an image stays in the cache after its last use.
const imagesKeptFor = 24 * time.Hour

// StoreImage puts an executable that exists only in a profile into the user's cache, under a name made
// from its contents, so that it opens like any other.
func StoreImage(image []byte) (*Binary, error) {
	root, err := cache.Root()
	if err != nil {
		return nil, err
	}
	dir, hash := filepath.Join(root, "jit"), sha256.Sum256(image)
	path, now := filepath.Join(dir, fmt.Sprintf("jit-%x", hash[:8])), time.Now()
	if os.Chtimes(path, now, now) != nil {
		if err := writeImage(dir, path, image); err != nil {
			return nil, err
		}
	}
	b, err := Identify(path)
	if err != nil {
		return nil, err
	}
	b.Image = string(image)
	return b, nil
}

func writeImage(dir, path string, image []byte) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	entries, _ := os.ReadDir(dir) // tidying is a courtesy
	for _, entry := range entries[:min(len(entries), 64)] {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > imagesKeptFor {
			os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
	return cache.Replace(path, string(image))
}
