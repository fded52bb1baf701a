package format

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/whyopt/whyopt/remark"
)

// AppendFields appends the members of a valid JSON object, which may be empty, as extra fields.
func AppendFields(fields []remark.Field, object jsontext.Value) []remark.Field {
	if len(object) == 0 {
		return fields
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(object), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	for _, err := decoder.ReadToken(); err == nil && decoder.PeekKind() == '"'; {
		var name, value jsontext.Value
		name, _ = decoder.ReadValue() // a failure here recurs below
		key := FieldText(name)
		if value, err = decoder.ReadValue(); err == nil {
			fields = append(fields, remark.Field{Key: key, Value: FieldText(value)})
		}
	}
	return fields
}

// FieldText returns the text of a valid JSON string, and any other value as compact JSON.
func FieldText(value jsontext.Value) string {
	if value.Kind() == '"' {
		text, _ := jsontext.AppendUnquote(nil, value) // it replaces what is not UTF-8
		return string(text)
	}
	compact := value.Clone()
	_ = compact.Compact() // it stays as it is otherwise
	return string(compact)
}
