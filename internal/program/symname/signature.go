package symname

import (
	"strings"
	"unicode"
)

// declaredName returns the qualified name in a function's signature as GCC prints it, if it has a
// result type.
func declaredName(signature string) (name string, ok bool) {
	start, depth := 0, 0
	for i, c := range signature {
		switch {
		case depth == 0 && strings.HasPrefix(signature[i:], "operator") && i > 0 && isPunctuation(rune(signature[i-1])):
			return signature[start:], start > 0
		case depth == 0 && c == '(':
			return signature[start:], start > 0 && start < i
		case depth == 0 && c == ' ':
			start = i + 1
		case strings.ContainsRune("<([{", c):
			depth++
		case strings.ContainsRune(">)]}", c):
			depth--
		}
	}
	return "", false
}

// MayDeclare reports whether a function as GCC prints it, such as "int Lexer<T>::get() [with T = char]"
// or "get.isra", may be a symbol's. It compares only their own names, so it errs toward true.
func MayDeclare(signature, symbol string) bool {
	scopes := scopesOf(symbol)
	name := scopes[len(scopes)-1]
	signature, _, _ = strings.Cut(signature, " [with ")
	isStructor := strings.HasPrefix(name, "~") || len(scopes) > 1 && name == scopes[len(scopes)-2]
	switch {
	case isUnnamed(name) || strings.HasPrefix(name, "operator"):
		return strings.Contains(signature, "operator") || strings.Contains(signature, "<lambda")
	case isStructor && (strings.HasPrefix(signature, "__ct_") || strings.HasPrefix(signature, "__dt_")):
		return true // a clone of a constructor or a destructor has no other name
	}
	for word := range strings.FieldsFuncSeq(signature, isPunctuation) {
		if word == strings.TrimPrefix(name, "~") || word == "__builtin_"+name || word == Origin(symbol) {
			return true
		}
	}
	return false
}

func isPunctuation(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
