package language

import "testing"

func TestOwnerOf(t *testing.T) {
	for file, want := range map[string]Owner{
		"main.c": User, "/srv/app/include/vector.h": User, "/srv/app/bits/pack.h": User,
		"/usr/include/stb/stb_image.h": Library, "/srv/.cargo/registry/src/x/lib.rs": Library,
		"/usr/bin/../lib/gcc/x86_64-linux-gnu/12/../../../../include/c++/12/vector": Standard,
		"/usr/include/ctype.h": Standard, "library/core/src/hint.rs": Standard,
	} {
		if got := OwnerOf(file); got != want {
			t.Errorf("%s: got %d, want %d", file, got, want)
		}
	}
}

func TestOfUnit(t *testing.T) {
	for _, c := range []struct {
		producer, name, symbol string
		want                   Dialect
	}{
		{"clang LLVM (rustc version 1.90.0)", "src/main.rs/@/app.1-cgu.0", "_ZN3app4main17h0E", Dialect{Rust, Rustc}},
		{"Go cmd/compile go1.26; regabi", "main", "main.main", Dialect{Go, GoCompiler}},
		{"GNU C17 12.2.0 -O2", "a.c", "f", Dialect{C, GCC}},
		{"GNU C++17 12.2.0", "a.c", "main", Dialect{CXX, GCC}},
		{"GNU GIMPLE 12.2.0", "<artificial>", "_Z1fv", Dialect{CXX, GCC}},
		{"Debian clang version 22.1.0", "a.cc", "main", Dialect{CXX, Clang}},
		{"", "a.c", "f", Dialect{Language: C}},
	} {
		if got := OfUnit(c.producer, c.name).In(c.symbol); got != c.want {
			t.Errorf("%s, %s: got %v, want %v", c.producer, c.name, got, c.want)
		}
	}
}

func TestIsStandardRust(t *testing.T) {
	for name, want := range map[string]bool{
		"<alloc::raw_vec::RawVec<u8>>::grow_one":                                           true,
		"core::fmt::write::h0123456789abcdef":                                              true,
		"<alloc::string::String as core::clone::Clone>::clone_from":                        true,
		"_$LT$alloc..string..String$u20$as$u20$core..fmt..Write$GT$::write_str":            true,
		"<alloc::string::String as palette::Named>::colour":                                false,
		"_$LT$palette..Colour$u20$as$u20$core..clone..Clone$GT$::clone::h0123456789abcdef": false,
		"allocator::grow": false,
	} {
		if got := IsStandardRust(name); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
