package llvmyaml

import (
	"bytes"
	"testing"

	"pgregory.net/rapid"

	"github.com/whyopt/whyopt/internal/format/formattest"
	"github.com/whyopt/whyopt/internal/format/llvmremark"
	"github.com/whyopt/whyopt/remark"
)

func TestRoundTrip(t *testing.T) {
	formattest.Check(t, func(t *rapid.T) {
		records := formattest.Records().Draw(t, "records")
		formattest.Same(t, records, formattest.Read(NewReader, formattest.Write(t, NewWriter, records)).Clean(t))
	})
}

func TestTheLibraryReadsWhatWeWrite(t *testing.T) {
	formattest.Check(t, func(t *rapid.T) {
		for _, record := range formattest.Records().Draw(t, "records") {
			text := formattest.Write(t, NewWriter, []*remark.Record{record})
			var got remark.Record
			err := parseGeneral(bytes.Clone(text), &got)
			if err == nil {
				err = llvmremark.Finish(&got)
			}
			if err != nil {
				t.Fatalf("%v:\n%s", err, text)
			}
			formattest.Same(t, []*remark.Record{record}, []*remark.Record{&got})
		}
	})
}
