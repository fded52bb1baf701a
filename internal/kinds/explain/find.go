package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/catalog"
)

// Find returns the kind with a name, or else the kinds that the name covers. Case and the namespace
// may be left out, and a pass may stand for the namespace. The error suggests names that are close.
func Find(c *catalog.Catalog, name string) ([]*catalog.Kind, error) {
	if kind := c.Lookup(name); kind != nil {
		return []*catalog.Kind{kind}, nil
	}
	wanted := strings.ToLower(strings.TrimSpace(name))
	for _, k := range c.Kinds() {
		if lower := strings.ToLower(k.Name); lower == wanted || lower == "llvm/"+wanted {
			return []*catalog.Kind{k}, nil
		}
	}
	kinds := slices.DeleteFunc(c.Kinds(), func(k *catalog.Kind) bool {
		return !slices.ContainsFunc(spellings(k), func(s string) bool { return s == wanted || wanted != "" && strings.HasPrefix(s, wanted+"/") })
	})
	if len(kinds) > 0 {
		return kinds, nil
	}
	if near := suggest(c, wanted); len(near) > 0 && wanted != "" {
		return nil, fmt.Errorf("no kind is called %q; did you mean:\n  %s", name, strings.Join(near, "\n  "))
	}
	return nil, fmt.Errorf("no kind is called %q; whyopt catalog list shows all, and --catalog FILE.td adds your own", name)
}

// Related returns the other kinds whose records have the same name as k's.
func Related(c *catalog.Catalog, k *catalog.Kind) []*catalog.Kind {
	return slices.DeleteFunc(c.Kinds(), func(other *catalog.Kind) bool {
		return other == k || k.RemarkName == "" || other.RemarkName != k.RemarkName
	})
}

// spellings returns the names by which a user may know a kind, in lower case.
func spellings(k *catalog.Kind) []string {
	namespace, local, _ := strings.Cut(k.Name, "/")
	names := []string{k.Name, local}
	if k.RemarkName != "" {
		names = append(names, k.RemarkName, namespace+"/"+k.RemarkName)
		for _, pass := range k.Passes {
			names = append(names, strings.TrimPrefix(pass, "*")+"/"+k.RemarkName)
		}
	}
	for i := range names {
		names[i] = strings.ToLower(names[i])
	}
	return names
}

// suggest returns the kinds whose names are a few slips away, then those that have the text in their
// name, then in their message.
func suggest(c *catalog.Catalog, wanted string) []string {
	const most, shortest = 6, 3
	_, local, namespaced := strings.Cut(wanted, "/")
	if !namespaced {
		local = wanted
	}
	if len(local) < shortest {
		return nil
	}
	limit := min(1+len(local)/4, 5)
	var names []string
	rank := map[string]int{}
	for _, k := range c.Kinds() {
		slips := limit + 1
		for _, spelling := range spellings(k) {
			slips = min(slips, distance(local, spelling, limit), distance(wanted, spelling, limit))
		}
		switch {
		case slips <= limit:
			rank[k.Name] = slips
		case strings.Contains(strings.ToLower(k.Name), local):
			rank[k.Name] = limit + 1
		case strings.Contains(strings.ToLower(k.Template), wanted):
			rank[k.Name] = limit + 2
		default:
			continue
		}
		names = append(names, k.Name)
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Or(rank[a]-rank[b], len(a)-len(b)) })
	return names[:min(len(names), most)]
}

// distance returns the edit distance between two strings, or some number above limit.
func distance(a, b string, limit int) int {
	if max(len(a)-len(b), len(b)-len(a)) > limit {
		return limit + 1
	}
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

// Tagged returns the kinds that have a tag, or all if it is empty.
func Tagged(c *catalog.Catalog, tag string) ([]*catalog.Kind, error) {
	var kinds []*catalog.Kind
	var tags []string
	for _, k := range c.Kinds() {
		if tags = append(tags, k.Tags...); tag == "" || slices.Contains(k.Tags, tag) {
			kinds = append(kinds, k)
		}
	}
	if len(kinds) == 0 {
		slices.Sort(tags)
		return nil, fmt.Errorf("no kind has the tag %q; the tags are: %s", tag, strings.Join(slices.Compact(tags), ", "))
	}
	return kinds, nil
}
