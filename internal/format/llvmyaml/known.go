package llvmyaml

import (
	"hash/maphash"

	"github.com/whyopt/whyopt/remark"
)

// A knownLine is a line "key: value" that has been parsed before, as most have.
type knownLine struct {
	text       string // with its indent and its ending
	key, value string
	// next is the slot of the line that came after this one the last time. That guess is mostly right,
	// and then the line need not even be hashed.
	next *knownLine
}

// pair parses the next line, whose key starts after indent bytes.
func (s *scanner) pair(indent int) (key, value string, ok bool) {
	const longestKnown = 4096
	known := s.previous.next
	if known != nil && known.text != "" && s.nextLineHas(known.text) {
		s.next, s.previous = s.next+len(known.text), known
		return known.key, known.value, true
	}
	start := s.next
	line := s.line()
	text := s.text[start:s.next]
	known = &s.lines[maphash.Bytes(s.seed, text)%uint64(len(s.lines))]
	if s.previous.next, s.previous = known, known; known.text == string(text) {
		return known.key, known.value, true
	}

	spelt, scalar, ok := splitKey(line[indent:])
	if !ok {
		return "", "", false
	}
	if key = remark.TextKey; string(spelt) != remark.TextKey {
		key = s.strings.Of(spelt)
	}
	if string(scalar) == "|" && indent > 0 {
		return key, s.literalBlock(), true
	}
	if value, ok = s.value(scalar); !ok && indent > 0 {
		value, ok = s.brokenLine(scalar)
	} else if ok && len(text) <= longestKnown && text[len(text)-1] == '\n' {
		*known = knownLine{text: string(text), key: key, value: value}
	}
	return key, value, ok
}
