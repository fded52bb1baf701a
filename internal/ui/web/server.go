package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/whyopt/whyopt/internal/analysis/pattern"
	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/remark"
)

// Listen opens a port of the loopback interface, the only one on which the viewer is served.
// Port 0 picks a free one.
func Listen(port uint16) (net.Listener, error) {
	listener, err := net.Listen("tcp4", net.JoinHostPort("127.0.0.1", strconv.Itoa(int(port))))
	if err != nil {
		return nil, fmt.Errorf("%w: choose another with --port, or leave that out for a free one", err)
	}
	return listener, nil
}

// Serve answers requests until the context ends.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// NewHandler returns the viewer's page and the routes that it asks.
func NewHandler(session *report.Session, title string) (http.Handler, error) {
	p, err := newPage()
	if err != nil {
		return nil, err
	}
	v, err := newViewer(session, title)
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		p.write(w, nil) // it fails only when the browser has gone
	})
	v.addRoutes(mux)
	return guarded(mux), nil
}

func (v *viewer) addRoutes(mux *http.ServeMux) {
	route(mux, "overview", func(*request) (*overview, error) { return v.overview() })
	route(mux, "hotspots", func(r *request) (listPage[hotspot], error) { return v.hotspots(r.filter()) })
	route(mux, "hotspot-facets", func(r *request) (facets, error) { return v.hotspotFacets(r.filter()) })
	route(mux, "detail", func(r *request) (*detail, error) { return v.detail(r.number("rank")) })
	route(mux, "hotspot", func(r *request) (*flatDetail, error) { return v.flatDetail(r.number("rank")) })
	route(mux, "code", func(r *request) (*result.Annotation, error) {
		return v.code(r.Get("binary"), r.address("address"), report.StandingRemarks)
	})
	route(mux, "stacks", func(*request) (stacks, error) { return v.stacks() })
	route(mux, "source", func(r *request) (sourceText, error) { return v.source(r.Get("file")), nil })
	route(mux, "kind", func(r *request) (explanation, error) { return v.explain(r.Get("name")), nil })

	tableRoute(mux, v, "facets", func(t *table, r *request) (facets, error) { return t.facets(r.filter()), nil })
	tableRoute(mux, v, "records", func(t *table, r *request) (listPage[row], error) { return t.records(r.filter()), nil })
	tableRoute(mux, v, "children", func(t *table, r *request) (listPage[row], error) {
		return t.children(r.number("parent"), r.number("skip")), nil
	})
	tableRoute(mux, v, "remark", func(t *table, r *request) (recordDetail, error) { return t.record(r.number("number")) })
	tableRoute(mux, v, "record", func(t *table, r *request) (recordWithNearby, error) { return t.recordWithNearby(r.number("number")) })
	tableRoute(mux, v, "files", func(t *table, r *request) (listPage[fileRow], error) { return v.files(t, r.filter()), nil })
	tableRoute(mux, v, "lines", func(t *table, r *request) ([]*lineSummary, error) { return v.lines(t, r.Get("path"), r.filter()), nil })
	tableRoute(mux, v, "line", func(t *table, r *request) (listPage[row], error) {
		return t.onLine(r.Get("path"), r.number("line"), r.filter()), nil
	})
}

// guarded keeps other web sites out. One that points its own name at 127.0.0.1 still sends that
// name as the Host. Any port will do, since ssh -L may forward another.
func guarded(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "frame-ancestors 'none'")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		switch strings.ToLower((&url.URL{Host: r.Host}).Hostname()) {
		case "localhost", "127.0.0.1", "::1":
			next.ServeHTTP(w, r)
		default:
			http.Error(w, "whyopt answers only to localhost and 127.0.0.1; from another machine, use ssh -L", http.StatusForbidden)
		}
	})
}

// A request holds a route's parameters, and the first that was malformed.
type request struct {
	url.Values
	err error
}

func (r *request) number(key string) int {
	if r.Get(key) == "" {
		return 0
	}
	n, err := strconv.ParseUint(r.Get(key), 10, 31)
	if err != nil {
		r.err = fmt.Errorf("%s=%s is not a number from 0 up", key, r.Get(key))
	}
	return int(n)
}

func (r *request) address(key string) (address remark.Address) {
	if address.UnmarshalText([]byte(r.Get(key))) != nil {
		r.err = fmt.Errorf("%s=%s is not an address", key, r.Get(key))
	}
	return address
}

func (r *request) filter() filter {
	return filter{
		text: pattern.NewWords(r.Get("text")), function: pattern.NewWords(r.Get("function")), file: pattern.NewWords(r.Get("file")),
		outcome: r.Get("outcome"), tag: r.Get("tag"), pass: r.Get("pass"), skip: r.number("skip"),
	}
}

func route[T any](mux *http.ServeMux, name string, answer func(*request) (T, error)) {
	mux.HandleFunc("GET /api/"+name, func(w http.ResponseWriter, r *http.Request) {
		parameters := &request{Values: r.URL.Query()}
		result, err := answer(parameters)
		switch {
		case parameters.err != nil:
			http.Error(w, parameters.err.Error(), http.StatusBadRequest)
		case errors.Is(err, errUnknown), errors.Is(err, report.ErrNoHotspot):
			http.Error(w, err.Error(), http.StatusNotFound)
		case err != nil:
			http.Error(w, err.Error(), http.StatusInternalServerError)
		default:
			w.Header().Set("Content-Type", "application/json")
			writeJSON(w, result) // it fails only when the browser has gone
		}
	})
}

// tableRoute adds a route that waits for all records.
func tableRoute[T any](mux *http.ServeMux, v *viewer, name string, answer func(*table, *request) (T, error)) {
	route(mux, name, func(r *request) (result T, _ error) {
		t, err := v.table()
		if err != nil {
			return result, err
		}
		return answer(t, r)
	})
}

func writeJSON[T any](w io.Writer, value T) error {
	return json.MarshalWrite(w, value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
}
