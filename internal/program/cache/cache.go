// Package cache is whyopt's folder in the user's cache, shared by processes that run side by side.
package cache

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Variable names the environment variable that moves the cache.
const Variable = "WHYOPT_CACHE"

// Root returns the absolute path of the cache, which may not exist yet.
func Root() (string, error) {
	if root := os.Getenv(Variable); root != "" {
		return filepath.Abs(root)
	}
	user, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no cache folder (%w); set %s", err, Variable)
	}
	return filepath.Join(user, "whyopt"), nil
}

// Dir returns the absolute path of a folder in the cache, which it creates.
func Dir(elements ...string) (string, error) {
	root, err := Root()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(root, filepath.Join(elements...))
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", fmt.Errorf("the cache is not writable (%w); set %s", err, Variable)
	}
	return dir, nil
}

// Key returns a file name that stands for the parts.
func Key(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}

// Stamp returns a text that changes whenever the file at path is replaced.
func Stamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return path
	}
	return fmt.Sprint(path, " ", info.Size(), " ", info.ModTime().UnixNano())
}

// SelfStamp returns a text that stands for the code of the running program. The file's time would
// not do: go build touches a program that it finds current.
func SelfStamp() string {
	const headSize = 8192 // holds the build id, and the size of each segment
	head := make([]byte, headSize)
	if self, err := os.Open("/proc/self/exe"); err == nil {
		self.Read(head)
		self.Close()
	}
	return Key(string(head))
}

// Scratch makes a temporary folder and returns its absolute path. Compilers pass over a TMPDIR that
// is missing, so then the folder is in the cache.
func Scratch() (string, error) {
	dir, err := os.MkdirTemp("", "whyopt-")
	if err == nil {
		return filepath.Abs(dir)
	}
	if parent, cacheErr := Dir("scratch"); cacheErr == nil {
		return os.MkdirTemp(parent, "")
	}
	return "", fmt.Errorf("there is no place for temporary files (%w); set TMPDIR", err)
}

// Lookup returns the text that was stored under key.
func Lookup(key string) (string, bool) {
	root, err := Root()
	if err != nil {
		return "", false
	}
	text, err := os.ReadFile(filepath.Join(root, "answers", key))
	return string(text), err == nil
}

// Store keeps a text for Lookup. It may fail silently, since the text can be worked out again.
func Store(key, text string) {
	if dir, err := Dir("answers"); err == nil {
		Replace(filepath.Join(dir, key), text)
	}
}

// Replace writes a file whole or not at all, since other processes may be reading it.
func Replace(path, text string) error {
	file, err := os.CreateTemp(filepath.Split(path))
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// Lock takes the exclusive lock of a folder, and calls waiting first if another process holds it.
// Closing the file, or the end of the process, releases it.
func Lock(dir string, waiting func()) (*os.File, error) {
	file, err := os.OpenFile(filepath.Join(dir, "lock"), os.O_CREATE|os.O_RDWR, 0o666)
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		waiting()
		err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX)
	}
	if err != nil {
		file.Close()
		return nil, fmt.Errorf("locking %s: %w", dir, err)
	}
	return file, nil
}
