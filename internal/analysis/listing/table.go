package listing

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/whyopt/whyopt/internal/analysis/wording"
	"github.com/whyopt/whyopt/internal/program/symname"
)

// WriteText prints the counts as a table, with the number of records last.
func (c *Counter) WriteText(out io.Writer) error {
	buffered := bufio.NewWriter(out)
	table := tabwriter.NewWriter(buffered, 0, 0, 2, ' ', 0)
	width := max(len("count"), len(strconv.FormatInt(c.total, 10)))
	line := func(count, sum string, values []string) {
		fmt.Fprintf(table, "%*s\t", width, count)
		if c.sum != "" {
			fmt.Fprintf(table, "%10s\t", sum)
		}
		fmt.Fprintln(table, strings.Join(values, "\t"))
	}
	line("count", "sum", c.by)
	for _, row := range c.Rows() {
		cells := make([]string, len(row.Values))
		for i, value := range row.Values {
			if c.by[i] == "function" {
				value = symname.Full(value)
			}
			cells[i] = wording.Printable(cmp.Or(value, "(none)"))
		}
		line(strconv.FormatInt(row.Count, 10), strconv.FormatFloat(row.Sum, 'f', -1, 64), cells)
	}
	line(strconv.FormatInt(c.total, 10), "", []string{"total"})
	return cmp.Or(table.Flush(), buffered.Flush())
}

// CountsSchema names the JSON form of Counts.
const CountsSchema = "whyopt.count/1"

// Counts is the result of counting records.
type Counts struct {
	Schema string   `json:"schema"`
	By     []string `json:"by"`
	Total  int64    `json:"total"`
	// Lost is the number of records that could not be read.
	Lost   int     `json:"lost"`
	Counts []Count `json:"counts"`
}

// A Count is a Row with its values named.
type Count struct {
	Values map[string]string `json:"values"`
	Count  int64             `json:"count"`
	Sum    *float64          `json:"sum,omitempty"`
}

// WriteJSON prints the counts as one object.
func (c *Counter) WriteJSON(out io.Writer, lost int) error {
	result := Counts{Schema: CountsSchema, By: c.by, Total: c.total, Lost: lost}
	for _, counted := range c.Rows() {
		entry := Count{Values: map[string]string{}, Count: counted.Count}
		for i, name := range c.by {
			entry.Values[name] = counted.Values[i]
		}
		if c.sum != "" {
			entry.Sum = &counted.Sum
		}
		result.Counts = append(result.Counts, entry)
	}
	return json.MarshalEncode(jsontext.NewEncoder(out, jsontext.AllowInvalidUTF8(true)), result, json.Deterministic(true))
}
