package toolchain

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/program/source"
)

// The options of go build and go test, by name. Those for the test binary have the prefix "test." there.
var (
	goBuildValues = strings.Fields(`C o p asmflags buildmode compiler covermode coverpkg gccgoflags gcflags installsuffix ldflags mod
		modfile overlay pgo pkgdir tags toolexec vet`)
	goBuildSwitches = strings.Fields(`a n x race msan asan cover work buildvcs linkshared modcacherw trimpath`)
	goTestValues    = strings.Fields(`bench benchtime blockprofile blockprofilerate count coverprofile cpu cpuprofile list memprofile
		memprofilerate mutexprofile mutexprofilefraction outputdir parallel run shuffle skip timeout trace`)
	goTestSwitches = strings.Fields(`benchmem failfast fullpath short v`)
)

// goOption returns the name of the option that words start with, or "", and how many words it is.
func goOption(words []string) (name string, length int) {
	if !strings.HasPrefix(words[0], "-") {
		return "", 1
	}
	name, _, joined := strings.Cut(strings.TrimLeft(words[0], "-"), "=")
	name = strings.TrimPrefix(name, "test.")
	if !joined && len(words) > 1 && (slices.Contains(goBuildValues, name) || slices.Contains(goTestValues, name)) {
		return name, 2
	}
	return name, 1
}

// readGoCommand takes the verb and the program's arguments from the words after go, and returns the rest.
func (r *Recipe) readGoCommand(words []string) (rest []string) {
	if len(words) > 0 && slices.Contains([]Verb{BuildVerb, RunVerb, TestVerb}, Verb(words[0])) {
		r.Verb, words = Verb(words[0]), words[1:]
	}
	for len(words) > 0 {
		name, length := goOption(words)
		isTest := r.Verb == TestVerb && name != ""
		switch {
		case r.Verb == RunVerb && name == "":
			for language.OfFile(words[0]) == language.Go && length < len(words) && language.OfFile(words[length]) == language.Go {
				length++
			}
			r.RunArgs = words[length:]
			return append(rest, words[:length]...)
		case isTest && (slices.Contains(goTestValues, name) || slices.Contains(goTestSwitches, name)):
			option := strings.TrimPrefix(strings.TrimLeft(strings.Join(words[:length], "="), "-"), "test.")
			r.RunArgs = append(r.RunArgs, "-test."+option)
		case isTest && name == "args":
			r.RunArgs = append(r.RunArgs, words[1:]...)
			return rest
		case isTest && !slices.Contains(goBuildValues, name) && !slices.Contains(goBuildSwitches, name):
			// It is the test's own, and so is any value after it.
			if len(words) > 1 && !strings.HasPrefix(words[1], "-") && !strings.Contains(words[0], "=") {
				length = 2
			}
			r.RunArgs = append(r.RunArgs, words[:length]...)
		default:
			rest = append(rest, words[:length]...)
		}
		words = words[length:]
	}
	return rest
}

// goPackages returns the arguments of go build that are no options.
func goPackages(args []string) (packages []string) {
	for len(args) > 0 {
		name, length := goOption(args)
		if name == "" {
			packages = append(packages, args[0])
		}
		args = args[length:]
	}
	return packages
}

// nameGoFolder makes Args name files or a folder: that of an import path, or this one.
func (r *Recipe) nameGoFolder() error {
	packages := goPackages(r.Args)
	switch {
	case len(packages) == 0:
		r.Args = append(r.Args, ".")
		return nil
	case language.OfFile(packages[0]) == language.Go:
		return nil
	case len(packages) > 1 || strings.HasSuffix(packages[0], "..."):
		return errors.New("name one package: each has a program of its own")
	case isFolder(packages[0]):
		return nil
	}
	named := &r.Args[lastIndex(r.Args, packages[0])]
	folder, ok := source.InGoModule(".", *named)
	if !ok || !isFolder(folder) {
		return fmt.Errorf("%s is no folder, and no package of the module here: name the main package's folder, or use whyopt build", *named)
	}
	here, err := os.Getwd()
	if err == nil {
		*named, err = filepath.Rel(here, folder)
	}
	return err
}
