// Package symname makes the symbols of C++, Rust and Go readable. Demangling takes some tens of
// microseconds a name, so callers do it late and keep the result.
package symname

import (
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// maxLengthBits bounds a demangled name, which can be exponentially longer than its symbol.
const maxLengthBits = 16

const stubSuffix = "@plt"

// Full returns the whole demangled name, or the symbol itself if it is not mangled.
func Full(symbol string) string {
	name, stub := strings.CutSuffix(symbol, stubSuffix)
	name = demangle.Filter(name, demangle.MaxLength(maxLengthBits))
	if stub {
		return name + stubSuffix
	}
	return name
}

// Short returns a function's own name and the scope around it, such as lexer::get or
// json.(*Decoder).Decode, without template arguments, parameters, ABI tags, inline namespaces,
// hashes or the suffixes of clones. It also takes a name that is not mangled.
func Short(symbol string) string {
	name, stub := strings.CutSuffix(symbol, stubSuffix)
	scopes := scopesOf(name)
	keep := 2
	for keep < len(scopes) && isUnnamed(scopes[len(scopes)-keep+1]) {
		keep++
	}
	if len(scopes) == keep+1 && scopes[0] == "std" {
		keep++
	}
	name = strings.Join(scopes[max(0, len(scopes)-keep):], "::")
	if stub {
		return name + stubSuffix
	}
	return name
}

// Own is Short with none of the scopes.
func Own(symbol string) string {
	scopes := scopesOf(symbol)
	return strings.Join(scopes[max(len(scopes)-1, 0):], "")
}

// Qualified is Short with all of the scopes.
func Qualified(symbol string) string { return strings.Join(scopesOf(symbol), "::") }

func isUnnamed(scope string) bool { return strings.HasPrefix(scope, "{") }

// Origin returns the symbol that a compiler's clone or private copy was made from: f for
// f.constprop.0, f.part.1.cold or f.llvm.123.
func Origin(symbol string) string {
	for {
		rest := symbol
		if dot := strings.LastIndexByte(rest, '.'); dot > 0 && isNumber(rest[dot+1:]) {
			rest = rest[:dot]
		}
		dot := strings.LastIndexByte(rest, '.')
		switch {
		case dot > 0 && isCloneMark(rest[dot+1:], rest != symbol):
			symbol = rest[:dot]
		case dot < 0 && rest != symbol: // LLVM's f.3; Go's closures have a package too
			return rest
		default:
			return symbol
		}
	}
}

func isNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

func isCloneMark(word string, numbered bool) bool {
	switch word {
	case "cold", "abi0", "localalias", "argprom", "argelim", "constprop", "isra":
		return true
	case "part", "__part", "lto_priv", "llvm", "specialized", "__uniq", "_omp_fn":
		return numbered
	}
	return false
}

// scopesOf returns the parts of a name from the outermost scope inward. It is never empty.
func scopesOf(symbol string) []string {
	symbol = Origin(symbol)
	name, err := demangle.ToString(symbol, demangle.NoParams, demangle.NoEnclosingParams, demangle.NoClones, demangle.MaxLength(maxLengthBits), templateOption(symbol))
	if err != nil {
		var isSignature bool
		if name, isSignature = declaredName(symbol); !isSignature {
			if name = symbol; !hasScopes(name) {
				return []string{shortGo(name)}
			}
		}
	}
	if scopes := splitScopes(name); len(scopes) > 0 {
		return scopes
	}
	return []string{symbol}
}

// templateOption spares printing C++'s template arguments. Rust names the type of a method in them.
func templateOption(symbol string) demangle.Option {
	if strings.HasPrefix(symbol, "_R") {
		return demangle.NoParams
	}
	return demangle.NoTemplateParams
}

func hasScopes(name string) bool { return strings.Contains(name, "::") || strings.Contains(name, "<") }

// shortGo drops the folders of the package and the type arguments.
func shortGo(name string) string {
	if open, end := strings.IndexByte(name, '['), strings.LastIndexByte(name, ']'); open > 0 && end > open+1 {
		name = name[:open] + name[end+1:]
	}
	if slash := strings.LastIndexByte(name, '/'); strings.Contains(name[slash+1:], ".") {
		name = name[slash+1:]
	}
	return strings.ReplaceAll(name, "%2e", ".")
}

// splitScopes splits a demangled name at the :: that are outside all brackets, and tidies each part.
func splitScopes(name string) []string {
	var scopes []string
	for name != "" {
		end := scopeEnd(name)
		scope := name[:end]
		name = strings.TrimPrefix(name[end:], "::")
		switch {
		case strings.HasPrefix(scope, "<impl "), strings.HasPrefix(scope, "<") && scopes == nil:
			scopes = append(scopes, rustType(scope)...)
		case scope == "operator()" && len(scopes) > 0 && isUnnamed(scopes[len(scopes)-1]):
		default:
			if scope = tidy(scope); scope != "" && (name == "" || !isInlineNamespace(scope)) {
				scopes = append(scopes, scope)
			}
		}
	}
	return scopes
}

func scopeEnd(name string) int {
	depth := 0
	for i := operatorLength(name); i < len(name); i++ {
		switch c := name[i]; {
		case strings.IndexByte("<([{", c) >= 0:
			depth++
		case strings.IndexByte(">)]}", c) >= 0 && !strings.HasSuffix(name[:i+1], "->"):
			depth--
		case depth <= 0 && strings.HasPrefix(name[i:], "::"):
			return i
		}
	}
	return len(name)
}

// operatorLength returns the length of the operator's name that a scope starts with, or 0.
func operatorLength(scope string) int {
	rest, ok := strings.CutPrefix(scope, "operator")
	if !ok {
		return 0
	}
	if strings.HasPrefix(rest, " ") { // new, delete or a conversion
		return len(scope)
	}
	for _, operator := range []string{"()", "[]", "<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "<", ">"} {
		if strings.HasPrefix(rest, operator) {
			return len("operator") + len(operator)
		}
	}
	return 0
}

// tidy drops a scope's arguments and tags. It returns "" for a scope that says nothing.
func tidy(scope string) string {
	switch {
	case strings.HasPrefix(scope, "{lambda"), strings.HasPrefix(scope, "$_"):
		return "{lambda}"
	case strings.HasPrefix(scope, "{{closure"), strings.HasPrefix(scope, "{closure"):
		return "{closure}"
	case strings.HasPrefix(scope, "operator "):
		return "operator " + Short(strings.TrimPrefix(scope, "operator "))
	}
	start := operatorLength(scope)
	if i := strings.IndexAny(scope[start:], "<(["); i >= 0 && !strings.HasPrefix(scope[start+i:], "[]") {
		scope = scope[:start+i]
	}
	return strings.TrimSpace(scope)
}

// rustType returns the scopes of T in <T>, <T as Trait> or <impl Trait for T>.
func rustType(scope string) []string {
	inner := strings.TrimSuffix(scope[1:], ">")
	if rest, isImpl := strings.CutPrefix(inner, "impl "); isImpl {
		inner = rest
		if _, subject, found := strings.Cut(rest, " for "); found {
			inner = subject
		}
	}
	inner, _, _ = strings.Cut(inner, " as ")
	inner = strings.TrimPrefix(strings.TrimLeft(inner, "&*"), "mut ")
	if strings.HasPrefix(inner, "[") {
		return []string{"slice"}
	}
	return splitScopes(inner)
}

// isInlineNamespace knows the spellings that libraries use to version themselves.
func isInlineNamespace(scope string) bool {
	version := strings.TrimLeft(scope, "_vV")
	return version != scope && isNumber(strings.ReplaceAll(version, "_", "")) ||
		slices.Contains([]string{"__cxx11", "__ndk1", "__Cr"}, scope) || strings.Contains(scope, "_abi_v") || strings.HasPrefix(scope, "lts_20")
}
