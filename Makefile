# make demo   build whyopt and explain a small program
# make test   every check that CI runs
# make sweep  the tests that are too long for CI: random programs, the whole corpus, installing
# make matrix the main tests on the compilers of conda-forge; MATRIX="llvm20 gcc15" picks some
# make bench  speed and size, as ratios from one run
# make dist   a tarball and a .deb in dist/

LLVM_VERSIONS := $(shell cat internal/testenv/debian-llvm)
ENTRY := -E=github.com/whyopt/whyopt/internal/toolchain/startup.Entry
TEST_FLAGS := -count=1 -timeout 60m

.PHONY: demo build test sweep lint check-generated generate bench matrix dist test-packages

demo: build
	@scripts/install-packages.sh demo
	bin/whyopt run clang-22 -O2 examples/histogram.c

# An unchanged program keeps its time, by which ccache knows a shim.
build:
	CGO_ENABLED=0 go build -ldflags $(ENTRY) -o bin/.linked ./cmd/whyopt
	@install --compare bin/.linked bin/whyopt

test-packages:
	@scripts/install-packages.sh test

test: test-packages lint check-generated build
	@for version in $(LLVM_VERSIONS); do bin/whyopt plugin-path clang-$$version >/dev/null || exit; done
	go test $(TEST_FLAGS) ./...

sweep: test-packages build
	WHYOPT_TEST_SWEEP=300 WHYOPT_TEST_CORPUS=full WHYOPT_TEST_INSTALL=1 go test -count=1 -timeout 4h -v \
	  ./internal/fix/rewrite/... ./test/e2e/carry ./test/catalogtest ./internal/toolchain ./plugin/argpromotion

matrix: test-packages build
	scripts/matrix.sh $(MATRIX)

lint: test-packages
	scripts/lint.sh $(LLVM_VERSIONS)

generate:
	go generate ./...

check-generated: test-packages
	scripts/check-generated.sh

bench: test-packages build
	go test ./test/bench -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x -timeout 120m

dist: test-packages
	scripts/dist.sh
