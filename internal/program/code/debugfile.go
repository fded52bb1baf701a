package code

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"path/filepath"

	"github.com/whyopt/whyopt/internal/program/code/debuginfo"
	"github.com/whyopt/whyopt/internal/program/object"
	"github.com/whyopt/whyopt/remark"
)

const systemDebugFolder = "/usr/lib/debug"

// findDebugFile opens the file that is named, or else seeks one where GDB would. It returns nil
// if none is needed or found.
func findDebugFile(program *object.File, named string) (*object.File, error) {
	if named != "" {
		return openDebugFile(program, named)
	}
	if program.Has(".debug_info") && program.Has(".symtab") {
		return nil, nil
	}
	var stale error
	for _, path := range debugFileCandidates(program) {
		debug, err := openDebugFile(program, path)
		if err == nil {
			return debug, nil
		}
		if errors.Is(err, ErrMismatch) && !program.Has(".symtab") {
			stale = err
		}
	}
	return nil, stale
}

func debugFileCandidates(program *object.File) []string {
	var paths []string
	if id := program.BuildID(); len(id) > 2 {
		paths = append(paths, filepath.Join(systemDebugFolder, ".build-id", id[:2], id[2:]+".debug"))
	}
	name, _, linked := debugLink(program)
	real, err := filepath.EvalSymlinks(program.Path)
	if err == nil {
		real, err = filepath.Abs(real)
	}
	if linked && err == nil {
		folder := filepath.Dir(real)
		for _, candidate := range []string{folder, filepath.Join(folder, ".debug"), filepath.Join(systemDebugFolder, folder)} {
			if path := filepath.Join(candidate, filepath.Base(name)); path != real {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func debugLink(f *object.File) (name string, checksum uint32, ok bool) {
	if !f.Has(".gnu_debuglink") {
		return "", 0, false
	}
	link := f.Raw(f.Section(".gnu_debuglink"))
	before, after, _ := bytes.Cut(link, []byte{0})
	if len(after) < 4 {
		return "", 0, false
	}
	return string(before), binary.LittleEndian.Uint32(link[len(link)-4:]), true
}

func openDebugFile(program *object.File, path string) (*object.File, error) {
	debug, err := object.Open(path)
	if err != nil {
		return nil, err
	}
	if difference := differenceFrom(program, debug); difference != "" {
		debug.Close()
		return nil, fmt.Errorf("debug file %s is %w than %s (%s): use the one that was made with it", path, ErrMismatch, program.Path, difference)
	}
	return debug, nil
}

// differenceFrom says how a debug file shows not to be the program's, by the best evidence there is.
func differenceFrom(program, debug *object.File) string {
	if want, got := program.BuildID(), debug.BuildID(); want != got {
		return fmt.Sprintf("build id %s, not %s", cmp.Or(got, "none"), cmp.Or(want, "none"))
	} else if want != "" {
		return ""
	}
	if _, checksum, linked := debugLink(program); linked && crc32.ChecksumIEEE(debug.Image) != checksum {
		return "its checksum differs"
	}
	if want, got := program.Section(".text"), debug.Section(".text"); want != nil && (got == nil || got.Addr != want.Addr || got.Size != want.Size) {
		return "its code has another size"
	}
	return ""
}

func (b *Binary) readDebugInfo() *debuginfo.Data {
	code := b.CodeRanges()
	program := debuginfo.Program{
		IsCode:     func(address uint64) bool { return Contains(code, remark.Address(address)) },
		SplitFiles: b.splitFiles,
	}
	if f := b.fileWith(".debug_info"); f != nil {
		program.Sections, program.Supplement = debugSections(f, ""), b.supplementOf(f)
	}
	return debuginfo.New(program)
}

// supplementOf returns the file into which dwz -m has moved what several programs share.
func (b *Binary) supplementOf(f *object.File) debuginfo.Sections {
	const supHeaderSize = 3
	link, _ := f.Contents(".gnu_debugaltlink")
	name, id, _ := bytes.Cut(link, []byte{0})
	sup, _ := f.Contents(".debug_sup")
	if len(sup) > supHeaderSize {
		name, id, _ = bytes.Cut(sup[supHeaderSize:], []byte{0})
	}
	if len(name) == 0 || len(id) < 2 {
		return debuginfo.Sections{}
	}
	path := string(name)
	if real, err := filepath.EvalSymlinks(f.Path); err == nil && !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(real), path)
	}
	byID := filepath.Join(systemDebugFolder, ".build-id", hex.EncodeToString(id[:1]), hex.EncodeToString(id[1:])+".debug")
	for _, path := range []string{path, byID, filepath.Join(filepath.Dir(f.Path), filepath.Base(path))} {
		if shared := b.splitDebug.get(path, openSplitFile).file; shared != nil {
			if own, _ := shared.Contents(".debug_sup"); shared.BuildID() == hex.EncodeToString(id) || bytes.HasSuffix(own, id) {
				return debugSections(shared, "")
			}
		}
	}
	return debuginfo.Sections{}
}

// debugSections leaves out a damaged section, which costs only what it held.
func debugSections(f *object.File, suffix string) debuginfo.Sections {
	get := func(name string) []byte {
		data, _ := f.Contents(".debug_" + name)
		return data
	}
	return debuginfo.Sections{
		Info: get("info" + suffix), Abbrev: get("abbrev" + suffix), Str: get("str" + suffix),
		StrOffsets: get("str_offsets" + suffix), RangeLists: get("rnglists" + suffix),
		Addr: get("addr"), Ranges: get("ranges"), Line: get("line"), LineStr: get("line_str"), UnitIndex: get("cu_index"),
	}
}

// splitFiles looks for a package beside the binary, then where the compiler wrote the unit, then
// for the unit beside the binary.
func (b *Binary) splitFiles(directory, name string) []debuginfo.Sections {
	if !filepath.IsAbs(name) {
		name = filepath.Join(directory, name)
	}
	var found []debuginfo.Sections
	for _, path := range []string{b.Path + ".dwp", name, filepath.Join(filepath.Dir(b.Path), filepath.Base(name))} {
		if split := b.splitDebug.get(path, openSplitFile); split.file != nil {
			found = append(found, split.sections)
		}
	}
	return found
}

// A splitFile is a .dwo or .dwp file. It is zero if there is none to be read.
type splitFile struct {
	file     *object.File
	sections debuginfo.Sections
}

func openSplitFile(path string) splitFile {
	f, err := object.Open(path)
	if err != nil {
		return splitFile{}
	}
	return splitFile{f, debugSections(f, ".dwo")}
}
