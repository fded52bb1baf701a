package profile

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// imagesKeptFor is how long an image stays in the cache after its last use.
const imagesKeptFor = 24 * time.Hour

// StoreImage puts an executable that exists only in a profile into the user's cache, under a name made
// from its contents, so that it opens like any other.
func StoreImage(image []byte) (*Binary, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	dir, hash := filepath.Join(cache, "whyopt", "jit"), sha256.Sum256(image)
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
	partial := fmt.Sprint(path, ".", os.Getpid())
	if err := os.WriteFile(partial, image, 0o600); err != nil {
		return err
	}
	return os.Rename(partial, path)
}
