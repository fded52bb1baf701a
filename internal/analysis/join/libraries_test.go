package join

import (
	"os"
	"testing"

	"github.com/whyopt/whyopt/internal/profile"
)

func TestAFrameOutsideALibrarysFunctionsHasNone(t *testing.T) {
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	self, err := profile.Identify(path)
	if err != nil {
		t.Fatal(err)
	}
	libraries := NewLibraries(&profile.Profile{Modules: []profile.Module{self.Module}})
	defer libraries.Close()
	if function := libraries.FunctionAt(profile.Frame{Position: profile.Address(1)}); function != nil {
		t.Errorf("got %s", function.Symbol)
	}
	if libraries.opened[0].binary == nil {
		t.Error("the library was not opened")
	}
}
