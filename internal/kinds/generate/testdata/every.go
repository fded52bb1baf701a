// Prints what the builders of every.td make, as every.cpp does.
package main

import (
	"fmt"
	"math"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/remark"
)

func main() {
	for _, r := range []remark.Record{
		Scalars{I: -128, U: math.MaxUint64, F: 0.1, D: 2.5, B: true, TheString: "text"}.Record(),
		Values{V: catalog.IRValue{Name: "x"}, F: catalog.IRValue{Name: "f"}, Shape: []int32{4, -1}}.Record(),
		Clauses{Cost: new(uint32(7)), Why: new("why"), Name: []string{"a", "b"}, Size: []uint16{1}}.Record(),
		Clauses{}.Record(),
		Refused{}.Record(),
	} {
		fmt.Print(r.Pass, " ", r.Name, " ", r.Outcome)
		for _, arg := range r.Args {
			if arg.Key != remark.TextKey {
				fmt.Printf(" <%s>", arg.Key)
			}
		}
		fmt.Println("", r.Message())
	}
}
