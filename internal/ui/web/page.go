// Package web is the viewer: one page that either asks a server or carries its answers with it.
package web

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strings"
)

//go:embed assets/*.html assets/*.css assets/*.js
var assets embed.FS

// A page is the viewer's HTML, with its style sheets and scripts inside.
type page struct{ skeleton, style, script string }

// newPage joins the assets. The scripts are modules, so that tools can check them; as their
// top-level names are distinct, they become one by losing their import and export words.
func newPage() (*page, error) {
	scripts, err := fs.Glob(assets, "assets/*.js")
	if err != nil {
		return nil, err
	}
	const entry = "assets/main.js" // the only one that acts on loading, so it goes last
	scripts = append(slices.DeleteFunc(scripts, func(name string) bool { return name == entry }), entry)

	var p page
	for text, names := range map[*string][]string{
		&p.skeleton: {"assets/index.html"},
		&p.style:    {"assets/page.css", "assets/lists.css", "assets/detail.css", "assets/panes.css", "assets/flame.css"},
		&p.script:   scripts,
	} {
		for _, name := range names {
			content, err := assets.ReadFile(name)
			if err != nil {
				return nil, err
			}
			*text += string(content)
		}
	}
	p.script = regexp.MustCompile(`(?m)^import [^;]*;$|^export `).ReplaceAllString(p.script, "")
	return &p, nil
}

// policy lets the page run its own script and style, connect to the given sources, and do no more.
func (p *page) policy(connect string) string {
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return base64.StdEncoding.EncodeToString(sum[:])
	}
	return fmt.Sprintf("default-src 'none'; script-src 'sha256-%s'; style-src 'sha256-%s'; img-src data:; connect-src %s; "+
		"base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'", hash(p.script), hash(p.style), connect)
}

// write writes the page. Without an archive, the page asks the server that it came from.
func (p *page) write(w io.Writer, archive []byte) error {
	connect := "'self'"
	if archive != nil {
		connect = "'none'"
	}
	_, err := strings.NewReplacer(
		"{{policy}}", p.policy(connect),
		"{{style}}", p.style,
		"{{script}}", p.script,
		"{{archive}}", base64.StdEncoding.EncodeToString(archive),
	).WriteString(w, p.skeleton)
	return err
}
