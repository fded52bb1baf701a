package remedy

import (
	"errors"
	"strings"

	"github.com/whyopt/whyopt/internal/fix/rewrite"
)

// localize moves a loop's fixed accesses to locals. Where its text shows none, they are in code that
// it calls: it then copies the first of the escaped variables, or changes the captures of the lambda
// that makes the access at a site.
func (s Spot) localize(blamed, escaped []string, access rewrite.Site) (*Change, error) {
	all := func(d *rewrite.Draft, site rewrite.Site) (rewrite.Summary, error) {
		summary, err := throughAccessors(d, site, blamed)
		if !errors.Is(err, rewrite.ErrNoSlot) {
			return summary, err
		}
		if len(escaped) > 0 {
			if _, err := d.Clone().CopyLocal(site, escaped[0]); err == nil {
				return d.CopyLocal(site, escaped[0])
			}
		}
		return d.CaptureValues(access, blamed)
	}
	loads := func(d *rewrite.Draft, site rewrite.Site) (rewrite.Summary, error) {
		failed, _ := all(d.Clone(), site)
		summary, err := d.Localize(site, blamed, false)
		if err == nil && summary == failed {
			err = errors.New("the loop has no store to leave in place")
		}
		return summary, err
	}
	change, err := s.editLoop("localize", all)
	if err == nil {
		change.Fallback, err = s.editLoop("localize loads", loads)
	}
	return change, err
}

// throughAccessors localizes a loop. It first writes out the accessors that the loop calls, if they
// hide one of the blamed expressions.
func throughAccessors(d *rewrite.Draft, site rewrite.Site, blamed []string) (rewrite.Summary, error) {
	covered := func(summary rewrite.Summary) (n int) {
		for _, text := range blamed {
			if strings.Contains(summary.Message, "`"+text+"`") {
				n++
			}
		}
		return n
	}
	direct, _ := d.Clone().Localize(site, blamed, true)
	expanded := d.Clone()
	names, err := expanded.ExpandAccessors(site)
	if err != nil {
		return d.Localize(site, blamed, true)
	}
	summary, err := expanded.Localize(site, blamed, true)
	if err != nil || covered(summary) <= covered(direct) {
		return d.Localize(site, blamed, true)
	}
	*d = *expanded
	summary.Message = "write out `" + strings.Join(names, "`, `") + "` in the loop, and " + summary.Message
	return summary, nil
}
