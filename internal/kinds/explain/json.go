package explain

import (
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/whyopt/whyopt/catalog"
)

// KindSchema names the JSON form of a KindLine.
const KindSchema = "whyopt.kind/1"

// A KindLine is a kind as JSON gives it.
type KindLine struct {
	Schema string `json:"schema"`
	// Key repeats the name under the key that records and findings use, so that they join.
	Key string `json:"kind"`
	catalog.Kind
}

// WriteJSON writes a line for each kind.
func WriteJSON(w io.Writer, kinds []*catalog.Kind) error {
	encoder := jsontext.NewEncoder(w)
	for _, k := range kinds {
		if err := json.MarshalEncode(encoder, KindLine{KindSchema, k.Name, *k}); err != nil {
			return err
		}
	}
	return nil
}
