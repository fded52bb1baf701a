package llvmyaml

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/whyopt/whyopt/internal/format"
	"github.com/whyopt/whyopt/internal/format/llvmremark"
	"github.com/whyopt/whyopt/remark"
)

// parseGeneral parses one document in any layout that YAML allows.
func parseGeneral(text []byte, r *remark.Record) error {
	*r = remark.Record{}
	// The parser takes some hundred bytes for each value.
	if bytes.Count(text, []byte(","))+bytes.Count(text, []byte("\n")) > 4*format.MaxArgs {
		return format.ErrTooManyArgs
	}
	var document yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(bytes.ReplaceAll(text, []byte("\r\r\n"), []byte("\n"))))
	if err := decoder.Decode(&document); err != nil {
		// The parser's line counts from the document's start, and would mislead.
		message := err.Error()
		if at := strings.LastIndex(message, ": "); at >= 0 {
			message = message[at+len(": "):]
		}
		return errors.New(message)
	}
	if decoder.Decode(new(yaml.Node)) != io.EOF {
		return errors.New("more follows it on lines that do not end in LF or CRLF, or that fit no document")
	}
	if len(document.Content) != 1 || document.Content[0].Kind != yaml.MappingNode {
		return errors.New("it is not a list of keys and values")
	}
	root := document.Content[0]
	if tooDeep(root, format.MaxNesting) {
		return format.ErrTooDeep
	}
	if root.Tag == "!!map" {
		return errors.New(`it does not start with a line such as "--- !Missed"`)
	}
	llvmremark.SetType(r, strings.TrimPrefix(root.Tag, "!"))
	seen := map[string]bool{}
	err := eachField(root, func(key string, value *yaml.Node) (err error) {
		if seen[key] {
			return errors.New("given twice; did two compilers write to this file at once?")
		}
		seen[key] = true
		return setField(r, key, value)
	})
	if err != nil {
		return err
	}
	for _, key := range []string{"Pass", "Name", "Function"} {
		if !seen[key] {
			return fmt.Errorf("it has no %s", key)
		}
	}
	return nil
}

func setField(r *remark.Record, key string, value *yaml.Node) (err error) {
	switch key {
	case "Pass":
		r.Pass, err = scalar(value)
	case "Name":
		r.Name, err = scalar(value)
	case "Function":
		r.Function, err = scalar(value)
	case "DebugLoc":
		r.Location, err = location(value)
	case "Hotness":
		if r.HasHotness = value.Tag != "!!null"; r.HasHotness {
			r.Hotness, err = number(value, 64)
		}
	case "Args":
		if value.Kind != yaml.SequenceNode && value.Tag != "!!null" {
			return errors.New("not a list")
		}
		for _, item := range value.Content {
			if r.Args, err = appendArgs(r.Args, item); err != nil {
				break
			}
		}
	default:
		text, notScalar := scalar(value)
		if notScalar != nil {
			value.Style = yaml.FlowStyle
			var flow []byte
			flow, err = yaml.Marshal(value)
			text = string(bytes.TrimSpace(flow))
		}
		r.Extra = append(r.Extra, remark.Field{Key: key, Value: text})
	}
	return err
}

// appendArgs appends one item of Args. Each key but DebugLoc is an argument, so none is dropped.
func appendArgs(args []remark.Arg, item *yaml.Node) ([]remark.Arg, error) {
	first := len(args)
	var where remark.Location
	err := eachField(item, func(key string, value *yaml.Node) (err error) {
		if key == "DebugLoc" && resolve(value).Kind == yaml.MappingNode {
			where, err = location(value)
			return err
		}
		text, err := scalar(value)
		args = append(args, remark.Arg{Key: key, Value: text})
		return err
	})
	if err == nil && len(args) == first {
		err = errors.New("an argument has no value")
	}
	if err != nil {
		return nil, err
	}
	args[first].Location = where
	return args, nil
}

func location(node *yaml.Node) (l remark.Location, err error) {
	if node.Tag == "!!null" {
		return l, nil
	}
	err = eachField(node, func(key string, value *yaml.Node) (err error) {
		var n uint64
		switch key {
		case "File":
			l.File, err = scalar(value)
		case "Line":
			n, err = number(value, 32)
			l.Line = uint32(n)
		case "Column":
			n, err = number(value, 32)
			l.Column = uint32(n)
		}
		return err
	})
	return l, err
}

func eachField(node *yaml.Node, visit func(key string, value *yaml.Node) error) error {
	// An alias repeats a mapping at no cost to the file, so it may stand for a small one only.
	const mostAliasedNodes = 16
	mapping := resolve(node)
	if mapping.Kind != yaml.MappingNode || mapping != node && len(mapping.Content) > mostAliasedNodes {
		return errors.New("keys and values are expected")
	}
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		key, err := scalar(mapping.Content[i])
		if err == nil {
			err = visit(key, mapping.Content[i+1])
		}
		if err != nil {
			return fmt.Errorf("%.40s: %w", key, err)
		}
	}
	return nil
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func scalar(node *yaml.Node) (string, error) {
	if node = resolve(node); node.Kind != yaml.ScalarNode {
		return "", errors.New("a single value is expected")
	}
	return node.Value, nil
}

func number(node *yaml.Node, bits int) (uint64, error) {
	text := resolve(node).Value
	n, err := strconv.ParseUint(text, 10, bits)
	if err != nil {
		return 0, fmt.Errorf("%.40q is not a whole number of %d bits", text, bits)
	}
	return n, nil
}

func tooDeep(node *yaml.Node, levels int) bool {
	for _, child := range node.Content {
		if levels == 0 || tooDeep(child, levels-1) {
			return true
		}
	}
	return false
}
