package emulate

// Memory is a process's memory with the emulated stores laid over it. It never writes to the process.
type Memory struct {
	// Read fills a buffer, which does not cross a page, and reports whether it could.
	Read   func(address uint64, buffer []byte) bool
	chunks map[uint64]*chunk
}

const chunkSize = 256

type chunk struct {
	data  [chunkSize]byte
	known [chunkSize]bool
}

// Reset drops the stores and all that was read.
func (m *Memory) Reset() { clear(m.chunks) }

// each visits the bytes from an address on, a chunk's part at a time.
func (m *Memory) each(address uint64, size int, visit func(done int, data []byte, known []bool)) {
	for done := 0; done < size; {
		at := address + uint64(done)
		c := m.chunks[at/chunkSize]
		if c == nil {
			if c = new(chunk); m.Read(at-at%chunkSize, c.data[:]) {
				fill(c.known[:], true)
			}
			if m.chunks == nil {
				m.chunks = map[uint64]*chunk{}
			}
			m.chunks[at/chunkSize] = c
		}
		start := int(at % chunkSize)
		end := min(start+size-done, chunkSize)
		visit(done, c.data[start:end], c.known[start:end])
		done += end - start
	}
}

func fill(known []bool, value bool) {
	for i := range known {
		known[i] = value
	}
}

// load fills a buffer, and reports whether all its bytes are known.
func (m *Memory) load(address uint64, buffer []byte) bool {
	all := true
	m.each(address, len(buffer), func(done int, data []byte, known []bool) {
		copy(buffer[done:], data)
		for _, k := range known {
			all = all && k
		}
	})
	return all
}

func (m *Memory) store(address uint64, value []byte) {
	m.each(address, len(value), func(done int, data []byte, known []bool) {
		copy(data, value[done:])
		fill(known, true)
	})
}

func (m *Memory) forget(address uint64, size int) {
	m.each(address, size, func(_ int, _ []byte, known []bool) { fill(known, false) })
}
