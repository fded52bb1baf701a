package profile

import (
	"bytes"
	"iter"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// executableMaps yields the executable mappings in the text of /proc/PID/maps, without their images.
func executableMaps(maps []byte) iter.Seq2[mapping, mappedFile] {
	return func(yield func(mapping, mappedFile) bool) {
		number := func(text string, base int) uint64 {
			n, _ := strconv.ParseUint(text, base, 64)
			return n
		}
		for line := range bytes.Lines(maps) {
			// START-END rwxp OFFSET DEVICE INODE PATH
			columns := strings.SplitN(strings.TrimSuffix(string(line), "\n"), " ", 6)
			if len(columns) < 6 || !strings.Contains(columns[1], "x") {
				continue
			}
			start, end, _ := strings.Cut(columns[0], "-")
			m := mapping{start: runAddress(number(start, 16)), end: runAddress(number(end, 16)), offset: FileOffset(number(columns[2], 16))}
			if !yield(m, mappedFile{path: strings.TrimLeft(columns[5], " "), inode: number(columns[4], 10)}) {
				return
			}
		}
	}
}

// readMemory fills buffer from a process's memory, and returns the part that was readable.
func readMemory(pid int, address runAddress, buffer []byte) []byte {
	local := []unix.Iovec{{Base: &buffer[0], Len: uint64(len(buffer))}}
	n, _ := unix.ProcessVMReadv(pid, local, []unix.RemoteIovec{{Base: uintptr(address), Len: len(buffer)}}, 0)
	return buffer[:max(n, 0)]
}
