package irnode

import (
	"bytes"
	"compress/flate"
	"fmt"
	"io"
	"strings"
)

// maxUnitBytes bounds what one string of Units may inflate to.
const maxUnitBytes = 1 << 30

// PackUnit returns the string that holds a stage's chunks in Units.
func PackUnit(chunks []byte) string {
	// The level is valid and a Builder takes all that it is given, so nothing here can fail.
	var packed strings.Builder
	w, _ := flate.NewWriter(&packed, flate.BestSpeed)
	w.Write(chunks)
	w.Close()
	return packed.String()
}

// UnpackUnit appends the chunks that a node of Units holds.
func UnpackUnit(dst []byte, node Operand) ([]byte, error) {
	if len(node.Elements) != 1 || node.Elements[0].Class != String {
		return dst, fmt.Errorf("!%s is damaged: each of its nodes must hold one string", Units)
	}
	chunks := bytes.NewBuffer(dst)
	if _, err := chunks.ReadFrom(io.LimitReader(flate.NewReader(strings.NewReader(node.Elements[0].Text)), maxUnitBytes)); err != nil {
		return dst, fmt.Errorf("!%s is damaged: %w", Units, err)
	}
	return chunks.Bytes(), nil
}
