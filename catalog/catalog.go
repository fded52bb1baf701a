// Package catalog declares the kinds of remark, and matches records against them. The kinds are
// written in the TableGen files of this folder, from which the *_gen.go files are generated.
package catalog

//go:generate go run -tags nokinds ../internal/kinds/generate/builtin

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/whyopt/whyopt/internal/kinds/template"
	"github.com/whyopt/whyopt/remark"
)

// A Catalog is a set of kinds. It never changes, and is safe for concurrent use. The zero Catalog
// is empty.
type Catalog struct {
	kinds  []*Kind // by name
	byName map[string]*entry
	// byRemarkName lists the entries to try in turn, fallbacks last. The entries that take any name
	// are under "".
	byRemarkName map[string][]*entry
	// adopted holds an *entry by name for the kinds that adopt has put in a record's namespace.
	adopted sync.Map
}

type entry struct {
	*Kind
	pattern *template.Pattern
}

// declared holds each generated file's kinds. It is written only while the package initializes.
var declared [][]Kind

var builtin = sync.OnceValue(func() *Catalog {
	c := &Catalog{}
	for _, kinds := range declared {
		for i := range kinds {
			c.kinds = append(c.kinds, &kinds[i])
		}
	}
	if err := c.index(); err != nil {
		panic(err) // the generator checked these kinds
	}
	return c
})

// Builtin returns the kinds of LLVM, GCC, Go and whyopt itself.
func Builtin() *Catalog { return builtin() }

// With returns a catalog that has these kinds too. One with the name of a kind of c replaces it.
func (c *Catalog) With(kinds ...Kind) (*Catalog, error) {
	extended := &Catalog{}
	replaced := map[string]bool{}
	for _, kind := range kinds {
		if replaced[kind.Name] {
			return nil, fmt.Errorf("kind %s is declared twice", kind.Name)
		}
		replaced[kind.Name] = true
		extended.kinds = append(extended.kinds, &kind)
	}
	for _, kind := range c.kinds {
		if !replaced[kind.Name] {
			extended.kinds = append(extended.kinds, kind)
		}
	}
	if err := extended.index(); err != nil {
		return nil, err
	}
	return extended, nil
}

// index builds the tables. Of two kinds that match one record, the earlier in c.kinds wins.
func (c *Catalog) index() error {
	c.byName = make(map[string]*entry, len(c.kinds))
	c.byRemarkName = make(map[string][]*entry, len(c.kinds))
	for _, fallbacks := range []bool{false, true} {
		for _, kind := range c.kinds {
			if kind.Fallback != fallbacks {
				continue
			}
			pattern, err := kind.compile()
			if err != nil {
				return fmt.Errorf("kind %s: %w", kind.Name, err)
			}
			e := &entry{kind, pattern}
			c.byName[kind.Name] = e
			c.byRemarkName[kind.RemarkName] = append(c.byRemarkName[kind.RemarkName], e)
		}
	}
	slices.SortFunc(c.kinds, func(a, b *Kind) int { return strings.Compare(a.Name, b.Name) })
	return nil
}

func (k *Kind) compile() (*template.Pattern, error) {
	parsed, err := template.Parse(k.Template)
	if err != nil {
		return nil, err
	}
	params := make([]template.Param, len(k.Args))
	for i, arg := range k.Args {
		if arg.Type.Class() == ClassUnknown {
			return nil, fmt.Errorf("argument %s has the unknown type %q", arg.Key, arg.Type)
		}
		params[i] = template.Param{Key: arg.Key, Accepts: arg.Type.acceptor(), Number: slices.Contains([]Class{ClassInt, ClassUint, ClassFloat}, arg.Type.Class())}
	}
	return parsed.Compile(params)
}

// Lookup returns the kind with a full name, or nil. A kind that was declared without a namespace is
// found in any that is not a compiler's, since its builders may have been generated for any.
func (c *Catalog) Lookup(name string) *Kind {
	if e := c.named(name); e != nil {
		return e.Kind
	}
	return nil
}

func (c *Catalog) named(name string) *entry {
	if e := c.byName[name]; e != nil {
		return e
	}
	namespace, local, _ := strings.Cut(name, "/")
	if local == "" || isCompilers(namespace) {
		return nil
	}
	for _, e := range c.byRemarkName[local] {
		if own, rest, _ := strings.Cut(e.Name, "/"); rest == local && !isCompilers(own) {
			return c.adopt(e, name)
		}
	}
	return nil
}

func isCompilers(namespace string) bool {
	producer := remark.Producer(namespace)
	return producer == remark.LLVM || producer == remark.GCC || producer == remark.Go
}

// adopt returns e under another name.
func (c *Catalog) adopt(e *entry, name string) *entry {
	adopted, found := c.adopted.Load(name)
	if !found {
		kind := *e.Kind
		kind.Name = strings.Clone(name)
		adopted, _ = c.adopted.LoadOrStore(kind.Name, &entry{&kind, e.pattern})
	}
	return adopted.(*entry)
}

// Kinds returns all kinds, sorted by name.
func (c *Catalog) Kinds() []*Kind { return slices.Clone(c.kinds) }
