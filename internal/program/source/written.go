package source

import (
	"regexp"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/format/pattern"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/remark"
)

var (
	goRange = pattern.Lazy(`\bfor\b.*,.*=\s*range\b`)
	// cParameters is the head of a definition: the last list in parentheses before its body.
	cParameters = pattern.Lazy(`\w\s*\(((?:[^(){};]|\([^(){};]*\))*)\)\s*(?:const\s*|noexcept\s*)*\{`)
	// noVectors is each compiler's pragma, as a directive or an operator.
	noVectors = map[language.Compiler]*regexp.Regexp{
		language.Clang: regexp.MustCompile(`(?:^\s*#\s*pragma\s+|_Pragma\s*\(\s*")clang\s+loop\b.*\bvectorize(?:\s*\(\s*disable|_width\s*\(\s*1)\s*\)`),
		language.GCC:   regexp.MustCompile(`(?:^\s*#\s*pragma\s+|_Pragma\s*\(\s*")GCC\s+novector\b`),
	}
	cKeyword = pattern.Lazy(`\b(?:for|while|if|switch)\s*$`)
)

// Use returns the expression at a location that leads into a library: a call, or an operator. It is
// empty unless that is short and sure.
func (f *Finder) Use(at remark.Location) string {
	if language.OfFile(at.File) == language.Rust {
		if call := f.Call(at); strings.HasSuffix(call, ")") {
			return call
		}
		return f.Expression(at)
	}
	if call := f.Call(at); call != "" {
		return call
	}
	return f.Expression(at)
}

// IsRangeLoop reports whether a line of Go starts a range loop with a variable for the element.
func (f *Finder) IsRangeLoop(at remark.Location) bool { return goRange().MatchString(f.Excerpt(at)) }

// ForbidsVectors reports whether the loop at a location has a pragma that keeps a compiler from vectorizing it.
func (f *Finder) ForbidsVectors(loop remark.Location, compiler language.Compiler) bool {
	for at := loop; noVectors[compiler] != nil && at.Line > 0; at.Line-- {
		line := strings.TrimSpace(f.Excerpt(at))
		if at != loop && !strings.HasPrefix(line, "#") && (!strings.HasPrefix(line, "_Pragma") || !strings.HasSuffix(line, `")`)) {
			break
		}
		if noVectors[compiler].MatchString(line) {
			return !strings.Contains(line, "interleave_count") // that chooses a shape, which the compiler then reports
		}
	}
	return false
}

// IsAllRestrict reports whether the C or C++ function around a location has pointer parameters, and all are restrict.
func (f *Finder) IsAllRestrict(at remark.Location) bool {
	const longestFunction = 400
	lines, err := f.Lines(at.File)
	if err != nil || int(at.Line) > len(lines) {
		return false
	}
	text := strings.Join(lines[max(int(at.Line)-longestFunction, 0):at.Line], "\n")
	if !strings.Contains(strings.ToLower(text), "restrict") { // which spares most calls the search
		return false
	}
	for _, head := range slices.Backward(cParameters().FindAllStringSubmatchIndex(text, -1)) {
		if cKeyword().MatchString(strings.TrimSuffix(text[max(head[2]-16, 0):head[2]], "(")) {
			continue
		}
		pointers := slices.DeleteFunc(strings.Split(text[head[2]:head[3]], ","), func(p string) bool { return !strings.ContainsAny(p, "*[&") })
		return len(pointers) > 0 && !slices.ContainsFunc(pointers, func(p string) bool { return !strings.Contains(strings.ToLower(p), "restrict") })
	}
	return false
}
