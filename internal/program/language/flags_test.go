package language

import "testing"

func TestHasVectorizerOff(t *testing.T) {
	for producer, want := range map[string]bool{
		"GNU C17 11.4.0 -mtune=generic -g1 -O2":          true,
		"GNU C++17 11.4.0 -O2 -ftree-vectorize":          false,
		"GNU C17 11.4.0 -O2 -O3":                         false,
		"GNU C17 12.2.0 -O2":                             false,
		"GNU C23 15.1.0 -O2 -fno-tree-vectorize":         true,
		"Debian clang version 22.1.0 -O2 -fno-vectorize": false,
	} {
		if got := HasVectorizerOff(producer); got != want {
			t.Errorf("%s: got %t", producer, got)
		}
	}
}
