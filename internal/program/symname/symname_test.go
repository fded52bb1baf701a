package symname

import (
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
)

func TestShort(t *testing.T) {
	for symbol, want := range map[string]string{
		"":                                   "",
		"main":                               "main",
		"blur.constprop.0.isra.0":            "blur",
		"_Z1fv.cold":                         "f",
		"_Znwm@plt":                          "operator new@plt",
		"_ZN3lib2v25LexerIcE3getEv":          "Lexer::get",
		"_ZNSt6vectorIiSaIiEE9push_backERKi": "std::vector::push_back",
		"_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE6appendEPKc": "std::basic_string::append",
		"_ZN12_GLOBAL__N_14stepEi":         "step",
		"_ZN1AltERKS_":                     "A::operator<",
		"_ZN1AclEv":                        "A::operator()",
		"_ZN1AixEi":                        "A::operator[]",
		"_ZNK1AcvbEv":                      "A::operator bool",
		"_ZN1AD2Ev":                        "A::~A",
		"_Z4nameB5cxx11v":                  "name",
		"_ZZ4mainENKUliE_clEi":             "main::{lambda}",
		"_ZZ4mainENK3$_0clEi":              "main::{lambda}",
		"_ZN3dot4main17h0123456789abcdefE": "dot::main",
		"_ZN3dot4main28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE":                                       "dot::main::{closure}",
		"_ZN70_$LT$alloc..vec..Vec$LT$T$C$A$GT$$u20$as$u20$core..ops..drop..Drop$GT$4drop17h0123456789abcdefE": "Vec::drop",
		"_RNvCs1234_3app4main":                     "app::main",
		"encoding/json.(*Decoder).Decode":          "json.(*Decoder).Decode",
		"slices.Sort[go.shape.[]a/b.T]":            "slices.Sort",
		"gopkg.in/yaml%2ev3.Marshal":               "yaml.v3.Marshal",
		"main.main.func1":                          "main.main.func1",
		"step.constprop.isra":                      "step",
		"long int twice(int)":                      "twice",
		"std::vector<int> split(const char*)":      "split",
		"unsigned int Mixer::step(unsigned int)":   "Mixer::step",
		"void operator delete(void*, std::size_t)": "operator delete",
		"T lib::Lexer<T>::get() [with T = char]":   "Lexer::get",
		"_Z":                                       "_Z",
	} {
		if got := Short(symbol); got != want {
			t.Errorf("Short(%q) = %q, want %q", symbol, got, want)
		}
	}
}

func TestOrigin(t *testing.T) {
	for symbol, want := range map[string]string{
		"f": "f", "f.3": "f", "f.part.1.cold": "f", "f.llvm.123": "f", "f.lto_priv.0": "f", "f.cold.1": "f",
		"main.part": "main.part", "main.main.func1.2": "main.main.func1.2", "runtime.memmove.abi0": "runtime.memmove",
	} {
		if got := Origin(symbol); got != want {
			t.Errorf("Origin(%q) = %q, want %q", symbol, got, want)
		}
	}
}

func TestMayDeclare(t *testing.T) {
	for _, test := range []struct {
		signature, symbol string
		want              bool
	}{
		{"int lib::Lexer<T>::get() [with T = char]", "_ZN3lib2v25LexerIcE3getEv", true},
		{"int lib::Lexer<T>::unget() [with T = get]", "_ZN3lib2v25LexerIcE3getEv", false},
		{"get.isra", "_ZN3lib2v25LexerIcE3getEv.isra.0", true},
		{"blur", "blur.part.0", true},
		{"__builtin_memcpy", "memcpy", true},
		{"void operator delete(void*, std::size_t)", "_ZdlPvm", true},
		{"void operator delete(void*, std::size_t)", "_Unwind_Resume", false},
		{"main()::<lambda(int)>", "_ZZ4mainENKUliE_clEi", true},
		{"A::~A()", "_ZN1AD2Ev", true},
		{"__dt_base .isra", "_ZN1AD2Ev.isra.0", true},
		{"__dt_base .isra", "free", false},
	} {
		if got := MayDeclare(test.signature, test.symbol); got != test.want {
			t.Errorf("%q against %s: %t", test.signature, test.symbol, got)
		}
	}
}

func TestQuery(t *testing.T) {
	const get = "_ZN3lib2v25LexerIcE3getEv"
	for _, test := range []struct {
		name, symbol string
		want         Match
	}{
		{get, get, MatchSymbol},
		{"lib::v2::Lexer<char>::get( )", get, MatchFull},
		{"lib::Lexer::get", get, MatchName},
		{"Lexer::get", get, MatchEnd},
		{"et", get, NoMatch},
		{"Parser::get", get, NoMatch},
		{"blur", "blur.isra.0", MatchName},
		{"operator<", "_ZN1AltERKS_", MatchEnd},
		{"Decoder.Decode", "encoding/json.(*Decoder).Decode", MatchEnd},
		{"", "", NoMatch},
	} {
		if got := NewQuery(test.name).Match(test.symbol); got != test.want {
			t.Errorf("%q against %s: %d, want %d", test.name, test.symbol, got, test.want)
		}
	}
}

// A report prints short names and suggests annotating by them, so each must find its symbol.
func TestEachShortNameOfLibstdcxxFindsItsSymbol(t *testing.T) {
	library := strings.TrimSpace(testenv.Run(t, "", testenv.Tool(t, "g++"), "-print-file-name=libstdc++.so"))
	var functions int
	for line := range strings.Lines(testenv.Run(t, "", testenv.Tool(t, "nm"), "-D", "--defined-only", "--without-symbol-versions", library)) {
		fields := strings.Fields(line)
		if symbol := fields[2]; fields[1] == "T" || fields[1] == "W" {
			functions++
			if short := Short(symbol); strings.HasPrefix(short, "_Z") || NewQuery(short).Match(symbol) == NoMatch {
				t.Errorf("%s is shortened to %q, which does not find it", symbol, short)
			}
		}
	}
	if functions < 1000 {
		t.Errorf("only %d functions were tried", functions)
	}
}

func FuzzShort(f *testing.F) {
	f.Add("_ZNSt6vectorIiSaIiEE9push_backERKi")
	f.Add("<impl a::B for [c]>::d")
	f.Fuzz(func(t *testing.T, symbol string) {
		if symbol != "" && NewQuery(symbol).Match(symbol) != MatchSymbol {
			t.Errorf("%q does not match itself", symbol)
		}
		Short(symbol)
	})
}
