package source

import (
	"strings"

	"github.com/whyopt/whyopt/internal/format/pattern"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/remark"
)

// maxQuoteBytes bounds a quote within a sentence.
const maxQuoteBytes = 60

var (
	// rustDescription is what the plugin, which reads only C and C++, says in place of Rust's text.
	rustDescription = pattern.Lazy(`^<(\w+)(?: of \S+)? at .*\.rs:\d+>$`)
	// rustUnnamed is any description, with or without a place, and rustVariable the first name of an access.
	rustUnnamed  = pattern.Lazy(`^<([a-z]+)((?: of \S+)?(?: at \S+:\d+)?)>$`)
	rustVariable = pattern.Lazy(`^[*&(]*([\pL_][\pL\w]*)`)
	// rustOperand finds, in a skeleton, each name or group with its fields, subscripts and calls.
	rustOperand = pattern.Lazy(`\*?(?:[\pL\w]+|\(#*\))(?:(?:\.|::)[\pL\w]+|::<[^(]*>|!?\(#*\)|\[#*\]|\?)*`)
	// rustMethod finds the first method call of an operand.
	rustMethod = pattern.Lazy(`\.[\pL\w]+(?:\(|::<)`)
	// rustLiteral is a string or a character, and not a lifetime.
	rustLiteral = pattern.Lazy(`^(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)')`)
)

// Quote returns the Rust text for which a description such as "<load at a.rs:7>" stands, given
// where rustc put that instruction. Any other text, and a description whose text cannot be found,
// comes back as it is.
func (f *Finder) Quote(description string, at remark.Location) string {
	match := rustDescription().FindStringSubmatch(description)
	if match == nil || language.OwnerOf(at.File) == language.Standard {
		return description
	}
	line, column := f.Excerpt(at), int(at.Column)-1
	if column < 0 || column >= len(line) {
		return description
	}
	if text := rustText(match[1], line, column); text != "" && len(text) <= maxQuoteBytes {
		return text
	}
	return description
}

// RustName returns what to print for a value that Quote has left as the plugin described it. A local
// variable takes its name from the text of an access to it.
func RustName(text, access string) string {
	switch match := rustUnnamed().FindStringSubmatch(text); {
	case match == nil:
		return strings.TrimPrefix(text, "::") // what is left of <T>::f
	case match[1] == "local" && rustVariable().MatchString(access):
		return rustVariable().FindStringSubmatch(access)[1]
	default:
		return "the " + match[1] + match[2]
	}
}

// RustBase returns an access without its last subscript. rustc gives the load of a collection's
// pointer the place of the element's.
func RustBase(access string) string {
	if shape := skeleton(access, 0); strings.HasSuffix(shape, "]") {
		return access[:max(strings.LastIndexByte(shape, '['), 0)]
	}
	return access
}

// rustText returns the load, store, call or other expression at an offset of a line, or "". rustc
// locates an expression at its start, but a method call at its name and an overloaded subscript at
// its bracket.
func rustText(noun, line string, offset int) string {
	shape := skeleton(line, offset)
	start, end := offset, offset
	for _, operand := range rustOperand().FindAllStringIndex(shape, -1) {
		if operand[0] <= offset && offset < operand[1] {
			start, end = operand[0], operand[1]
		}
	}
	switch rest := shape[offset:end]; {
	case noun == "load" || noun == "store":
		if method := rustMethod().FindStringIndex(rest); method != nil {
			end = offset + method[0]
		}
	case noun == "call":
		if closing := strings.IndexByte(rest, ')'); closing >= 0 {
			end = offset + closing + 1
		}
	default:
		length := strings.IndexAny(shape[offset:], ";,{}")
		if length < 0 {
			return "" // it may go on in the next line
		}
		end = offset + length
	}
	if start > 0 && shape[start-1] == '.' && !strings.HasSuffix(shape[:start], "..") {
		if noun != "call" {
			return "" // the receiver is in the line above
		}
		start--
	}
	return strings.TrimSpace(line[start:end])
}

// skeleton returns a line in which "#" hides what strings and closed brackets hold. The brackets
// around offset stay open to view, and the closing ones of those turn into ";".
func skeleton(line string, offset int) string {
	shape := []byte(line)
	hide := func(from, to int) { copy(shape[from:to], strings.Repeat("#", to-from)) }
	var open []int
	for i := 0; i < len(line); i++ {
		switch line[i] {
		case '"', '\'':
			if literal := rustLiteral().FindString(line[i:]); literal != "" {
				hide(i, i+len(literal))
				i += len(literal) - 1
			}
		case '/':
			if strings.HasPrefix(line[i:], "//") {
				hide(i, len(line))
				i = len(line)
			}
		case '(', '[':
			open = append(open, i)
		case ')', ']':
			if last := len(open) - 1; last >= 0 && (open[last] >= offset || i < offset) {
				hide(open[last]+1, i)
			} else {
				shape[i] = ';'
			}
			open = open[:max(len(open)-1, 0)]
		}
	}
	for _, unclosed := range open {
		if unclosed >= offset {
			hide(unclosed, len(line))
		}
	}
	return string(shape)
}
