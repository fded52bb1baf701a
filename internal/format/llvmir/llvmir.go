// Package llvmir reads the remarks in LLVM IR: those that the plugin wrote, and a front end's own.
package llvmir

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os/exec"
	"regexp"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/format"
	"github.com/whyopt/whyopt/internal/format/irnode"
	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/remark"
)

// ErrAbsent says that a module has no remarks.
var ErrAbsent = errors.New("no !" + irnode.Attachment + " metadata")

// IsBitcode reports whether a file that starts so is bitcode, bare or in its wrapper.
func IsBitcode(head []byte) bool {
	return bytes.HasPrefix(head, []byte("BC\xc0\xde")) || bytes.HasPrefix(head, []byte("\xde\xc0\x17\x0b"))
}

var mirStart = regexp.MustCompile(`\A(\s*#.*\n)*\s*--- \|[ \t\r]*\n`)

// IsMIR reports whether a file that starts so is machine IR with its module.
func IsMIR(head []byte) bool { return mirStart.Match(head) }

// Read returns the records of a module in text, bitcode or MIR. The sequence reuses its record. Bitcode
// needs llvm-dis.
func Read(source io.Reader) (iter.Seq2[*remark.Record, error], error) {
	data, err := io.ReadAll(source)
	if err == nil && IsBitcode(data) {
		data, err = disassemble(data)
	}
	if err != nil {
		return nil, err
	}
	if mir := mirStart.FindIndex(data); mir != nil {
		// The module is the first YAML document, a block of indented text.
		data, _, _ = bytes.Cut(data[mir[1]:], []byte("\n..."))
	}
	m := scan(string(data))
	var chunks []byte
	if at := m.definitions["!"+irnode.Units]; at != 0 {
		for _, unit := range m.operand(&lexer{m.text, at}, 2).Elements {
			if chunks, err = irnode.UnpackUnit(chunks, unit); err != nil {
				return nil, err
			}
		}
	} else if len(m.bearers) == 0 {
		return nil, ErrAbsent
	}
	units, err := section.Open(chunks, section.Layout{})
	if err != nil {
		return nil, err
	}
	return func(yield func(*remark.Record, error) bool) {
		for r, err := range units.All() {
			// What a linked binary would lack only if it were discarded is still here.
			if err == nil && len(r.Copies) == 1 && r.Copies[0].Discarded {
				r.Copies[0].Fate, r.Copies[0].Discarded = remark.FateKept, false
			}
			if !yield(r, err) || err != nil {
				return
			}
		}
		m.yieldFrontEnds(remark.ID{Unit: section.HashSource(data)}, yield)
	}, nil
}

// yieldFrontEnds yields the nodes that the plugin has not yet made records of.
func (m *module) yieldFrontEnds(id remark.ID, yield func(*remark.Record, error) bool) {
	for _, b := range m.bearers {
		if m.rostered[b.function] {
			continue
		}
		nodes := m.operand(&lexer{m.text, b.nodes}, irnode.MaxDepth)
		if nodes.Class != irnode.Tuple {
			nodes.Elements = []irnode.Operand{nodes} // which Decode refuses
		}
		location, next := m.location(b.location)
		var chain []remark.Location
		for next != 0 && len(chain) < format.MaxNesting {
			var site remark.Location
			site, next = m.location(next)
			chain = append(chain, site)
		}
		for _, node := range nodes.Elements {
			r, err := irnode.Decode(catalog.Builtin(), node)
			if err != nil {
				yield(nil, fmt.Errorf("invalid !%s in function %s: %w", irnode.Attachment, b.function, err))
				return
			}
			id.Index++
			r.ID, r.Stage, r.Function, r.Location, r.InlinedAt = id, remark.StageCompile, b.function, location, chain
			r.Copies = []remark.Copy{{Tie: remark.TieNone, Fate: remark.FateKept, InlinedAt: chain}}
			if !yield(&r, nil) {
				return
			}
		}
	}
}

// disassemble takes the newest llvm-dis, since each reads the bitcode of those before it.
func disassemble(bitcode []byte) ([]byte, error) {
	for _, name := range []string{"llvm-dis-22", "llvm-dis-21", "llvm-dis-20", "llvm-dis", "llvm-dis-19", "llvm-dis-18"} {
		if _, err := exec.LookPath(name); err != nil {
			continue
		}
		var complaint strings.Builder
		command := exec.Command(name, "-o", "-")
		command.Stdin, command.Stderr = bytes.NewReader(bitcode), &complaint
		text, err := command.Output()
		if err != nil {
			first, _, _ := strings.Cut(complaint.String(), "\n")
			return nil, fmt.Errorf("the bitcode is damaged, or too new for %s (%w): %s", name, err, first)
		}
		return text, nil
	}
	return nil, errors.New("reading bitcode needs llvm-dis on PATH: install LLVM's tools")
}
