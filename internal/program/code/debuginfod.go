package code

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/whyopt/whyopt/internal/program/object"
)

// fetchDebugFile asks the debuginfod servers in DEBUGINFOD_URLS for a program's debug file, which it
// keeps where their other clients do. It returns nil and no error if there are no servers to ask.
func fetchDebugFile(program *object.File) (*object.File, error) {
	servers, id := strings.Fields(os.Getenv("DEBUGINFOD_URLS")), program.BuildID()
	if len(servers) == 0 || id == "" {
		return nil, nil
	}
	cache := os.Getenv("DEBUGINFOD_CACHE_PATH")
	if cache == "" {
		parent, err := os.UserCacheDir()
		if err != nil {
			return nil, err
		}
		cache = filepath.Join(parent, "debuginfod_client")
	}
	path := filepath.Join(cache, id, "debuginfo")
	if debug, err := openDebugFile(program, path); err == nil {
		return debug, nil
	}
	var failures []string
	for _, server := range servers {
		if !strings.Contains(server, "://") { // a setting for other clients, such as ima:enforcing
			continue
		}
		err := download(strings.TrimSuffix(server, "/")+"/buildid/"+id+"/debuginfo", path, program)
		if err == nil {
			return openDebugFile(program, path)
		}
		failures = append(failures, err.Error())
	}
	return nil, errors.New("debuginfod has no debug file for it: " + strings.Join(failures, "; "))
}

// download saves what a server sends, if that is the program's debug file.
func download(url, path string, program *object.File) error {
	const defaultPatience = 90 // seconds, as in debuginfod's own client
	seconds, _ := strconv.Atoi(os.Getenv("DEBUGINFOD_TIMEOUT"))
	request, err := http.NewRequest(http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	patience := time.Duration(cmp.Or(max(seconds, 0), defaultPatience)) * time.Second
	stalled, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	timer := time.AfterFunc(patience, func() { cancel(fmt.Errorf("no data came for %v", patience)) })
	defer timer.Stop()
	response, err := http.DefaultClient.Do(request.WithContext(stalled))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answers %s", request.URL.Host, response.Status)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	partial, err := os.CreateTemp(filepath.Dir(path), "partial")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	const piece = 1 << 16
	for err == nil {
		timer.Reset(patience)
		_, err = io.CopyN(partial, response.Body, piece)
	}
	if closing := partial.Close(); err != io.EOF || closing != nil {
		return fmt.Errorf("from %s: %w", request.URL.Host, cmp.Or(closing, err))
	}
	debug, err := openDebugFile(program, partial.Name())
	if err != nil {
		return fmt.Errorf("%s sends another file", request.URL.Host)
	}
	debug.Close()
	return os.Rename(partial.Name(), path)
}
