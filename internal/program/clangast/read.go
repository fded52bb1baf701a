package clangast

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Read parses the output of -ast-dump=json. It calls locate once for each file name in it.
func Read(dump io.Reader, locate func(name string) *File) (*Unit, error) {
	r := &reader{
		Decoder: jsontext.NewDecoder(dump, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)),
		locate:  locate, words: map[string]string{}, files: map[string]*File{}, types: map[[2]string]*Type{}, none: &Type{},
	}
	root := r.node()
	if r.err == nil && !root.Is("TranslationUnitDecl") {
		r.err = errors.New("it holds no translation unit")
	}
	if r.err != nil {
		return nil, fmt.Errorf("reading clang's syntax tree: %w", r.err)
	}
	declared := map[uint64]*Node{}
	for n := range root.All() {
		// A declaration may be listed again, by its name alone.
		if known := declared[n.id]; strings.HasSuffix(n.Kind, "Decl") && (known == nil || known.At.File == nil && n.At.File != nil) {
			declared[n.id] = n
		}
	}
	for n := range root.All() {
		if n.refID != 0 && n.refID != n.id {
			n.Ref = declared[n.refID]
		}
	}
	u := &Unit{Root: root, declarations: map[*Node][]*Node{}, types: map[string][]*Node{}}
	u.index(root, false)
	return u, nil
}

type reader struct {
	*jsontext.Decoder
	err    error
	locate func(string) *File
	words  map[string]string
	files  map[string]*File
	types  map[[2]string]*Type
	none   *Type
	// file is that of the last location, which the next leaves out if it is the same.
	file *File
}

// each reads an object or an array, and calls f at each member or element.
func (r *reader) each(f func()) {
	if _, err := r.ReadToken(); err != nil && r.err == nil {
		r.err = err
	}
	for r.err == nil && r.PeekKind() != '}' && r.PeekKind() != ']' {
		f()
	}
	if r.err == nil {
		_, r.err = r.ReadToken()
	}
}

// raw returns the next value as it is spelt, less a string's quotes. It lasts until the next read.
func (r *reader) raw() []byte {
	value, err := r.ReadValue()
	if err != nil && r.err == nil {
		r.err = err
	}
	if len(value) > 1 && value[0] == '"' {
		return value[1 : len(value)-1]
	}
	return value
}

func (r *reader) word() string {
	raw := r.raw()
	word, ok := r.words[string(raw)]
	if !ok {
		word = string(raw)
		spelt := word
		if strings.Contains(word, `\`) {
			unquoted, _ := jsontext.AppendUnquote(nil, `"`+word+`"`) // the decoder has checked it
			word = string(unquoted)
		}
		r.words[spelt] = word
	}
	return word
}

func (r *reader) number() uint64 {
	n, _ := strconv.ParseUint(string(r.raw()), 0, 64)
	return n
}

var flagKeys = map[string]Flags{
	"isArrow": Arrow, "isPostfix": Postfix, "isImplicit": Implicit, "implicit": Implicit, "init": Initialized, "hasInClassInitializer": Initialized,
	"isBitfield": BitField, "mutable": Mutable, "virtual": Virtual, "constexpr": Constexpr, "isConstexpr": Constexpr,
	"explicitlyDefaulted": Defaulted, "explicitlyDeleted": Deleted, "pure": Pure, "variadic": Variadic, "tls": ThreadLocal, "hasElse": HasElse, "hasInit": HasInit, "hasVar": HasInit,
	"completeDefinition": Complete, "isTriviallyCopyable": TriviallyCopyable, "isPolymorphic": Polymorphic,
}

func (r *reader) node() *Node {
	n := &Node{Type: r.none, Aux: r.none}
	r.each(func() { r.member(n) })
	if n.Kind == "RecordDecl" {
		n.Flags |= TriviallyCopyable | TrivialDestructor
	}
	r.prune(n)
	return n
}

func (r *reader) member(n *Node) {
	switch key := r.raw(); string(key) {
	case "id":
		n.id = r.number()
	case "kind":
		n.Kind = r.word()
	case "name":
		n.Name = r.word()
	case "mangledName":
		if symbol := r.raw(); n.IsOwn() {
			n.Symbol = string(symbol)
		}
	case "targetLabelDeclId", "declId", "labelDeclId":
		n.Symbol = r.word()
	case "opcode", "castKind", "value", "tagUsed", "storageClass":
		n.Op = r.word()
	case "type":
		n.Type = r.typ()
	case "ctorType", "computeResultType", "argType":
		n.Aux = r.typ()
	case "valueCategory":
		if category := r.raw(); string(category) == "lvalue" {
			n.Flags |= LValue
		} else if string(category) == "xvalue" {
			n.Flags |= XValue
		}
	case "loc":
		n.At = r.token()
	case "range":
		r.each(func() {
			if string(r.raw()) == "begin" {
				n.Begin = r.token()
			} else {
				n.End = r.token()
			}
		})
	case "referencedMemberDecl", "previousDecl":
		if id := r.number(); !strings.HasPrefix(n.Kind, "Type") {
			n.refID = id
		}
	case "referencedDecl", "anyInit", "decl":
		named := r.node()
		n.refID, n.Name = named.id, named.Name
	case "definitionData":
		r.each(func() { r.member(n) })
	case "dtor":
		r.each(func() {
			if string(r.raw()) == "trivial" {
				n.Flags |= TrivialDestructor
			}
			r.raw()
		})
	case "bases":
		r.each(func() { n.Bases = append(n.Bases, r.node().Type) })
	case "inner", "array_filler":
		r.each(func() {
			child := r.node()
			child.Parent, n.Inner = n, append(n.Inner, child)
		})
	default:
		if flag := flagKeys[string(key)]; string(r.raw()) != "false" {
			n.Flags |= flag
		}
	}
}

// prune drops what nothing reads: comments, types, and the library's templates as they are written.
func (r *reader) prune(n *Node) {
	var pattern *Node
	switch n.Kind {
	case "TypedefDecl", "TypeAliasDecl":
		for m := n; len(m.Inner) > 0 && m.Inner[0].Is("ElaboratedType", "RecordType", "EnumType"); m = m.Inner[0] {
			n.refID = m.Inner[0].refID
		}
	case "ClassTemplateDecl":
		pattern = n.Child("CXXRecordDecl")
	case "FunctionTemplateDecl":
		pattern = n.Child(FunctionKinds...)
	case "ClassTemplatePartialSpecializationDecl", "TypeAliasTemplateDecl":
		pattern = n
	case "LambdaExpr": // its class has the body too
		n.Inner = n.Inner[:max(len(n.Inner)-1, 0)]
	}
	if pattern != nil {
		if pattern.Flags |= Pattern; !pattern.IsOwn() {
			pattern.Inner = nil
		}
	}
	if !strings.HasSuffix(n.Kind, "Type") {
		n.Inner = slices.DeleteFunc(n.Inner, func(child *Node) bool { return strings.HasSuffix(child.Kind, "Type") || child.Kind == "FullComment" })
	}
}

func (r *reader) typ() *Type {
	var texts [2]string
	r.each(func() {
		switch string(r.raw()) {
		case "qualType":
			texts[0] = r.word()
		case "desugaredQualType":
			texts[1] = r.word()
		default:
			r.raw()
		}
	})
	if texts[1] == "" {
		texts[1] = texts[0]
	}
	if r.types[texts] == nil {
		r.types[texts] = parseType(texts[0], texts[1])
	}
	return r.types[texts]
}

func (r *reader) token() (t Token) {
	var spelling int32
	r.each(func() {
		switch string(r.raw()) {
		case "offset":
			t.Offset, t.File = int32(r.number()), r.file
		case "tokLen":
			t.Length = int32(r.number())
		case "file":
			name := r.word()
			if r.files[name] == nil {
				r.files[name] = r.locate(name)
			}
			r.file = r.files[name]
			t.File = r.file
		case "spellingLoc":
			spelling = r.token().Offset
		case "expansionLoc":
			t = r.token()
			t.Macro, t.Spelling = true, spelling
		default:
			r.raw()
		}
	})
	return t
}
