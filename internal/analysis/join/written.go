package join

// A Source is what the inlined copies of one loop, or of one function's straight-line code, share.
type Source struct {
	file, function string
	line           uint32
	// alone is set for code of unknown origin, which is a copy of nothing.
	alone *Hotspot
}

// Source returns what the hotspot was made from.
func (h *Hotspot) Source() Source {
	frame := h.Frame
	switch {
	case !frame.Location.IsZero() && (len(h.Loops) > 0 || h.Dispatch != nil):
		return Source{file: frame.Location.File, line: frame.Location.Line}
	case !frame.Location.IsZero() && frame.Instance.Name != "":
		return Source{file: frame.Location.File, function: frame.Instance.Name}
	}
	return Source{alone: h}
}
