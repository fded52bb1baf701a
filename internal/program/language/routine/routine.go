// Package routine knows what the functions of each language's runtime and standard library do.
package routine

import (
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/program/symname"
)

// A Job is what a routine does for its caller.
type Job uint8

// The jobs. The zero Job is that of any other function.
const (
	Allocate Job = iota + 1
	Free
	Grow // moves a collection to a larger buffer
	Copy
	Collect // the garbage collector's marking and sweeping
	FailAssertion
	FailBounds
	Exit // ends the program, or unwinds the stack
)

// UsesHeap reports whether the job is the allocator's work.
func (j Job) UsesHeap() bool { return j == Allocate || j == Free || j == Grow }

// NeverReturns reports whether control does not come back from the job.
func (j Job) NeverReturns() bool { return j == FailAssertion || j == FailBounds || j == Exit }

// An entry tells the routines of a job by their symbols.
type entry struct {
	job             Job
	names, prefixes []string
	// parts are found anywhere in a symbol that C++ or Rust has mangled.
	parts []string
}

// table is searched in order.
var table = []entry{
	{job: Allocate, names: []string{"malloc", "calloc", "aligned_alloc", "posix_memalign", "strdup"}, prefixes: []string{
		"_Znw", "_Zna", "runtime.newobject", "runtime.mallocgc", "runtime.makeslice", "runtime.makemap", "runtime.makechan",
		"runtime.convT", "runtime.concatstring", "runtime.slicebytetostring", "runtime.stringtoslice",
	}},
	{job: Free, names: []string{"free"}, prefixes: []string{"_Zdl", "_Zda"}},
	{job: Grow, names: []string{"realloc"}, prefixes: []string{"runtime.growslice"}},
	{job: Copy, names: []string{"memcpy", "memmove", "runtime.memmove"}},
	{job: Collect, prefixes: []string{
		"runtime.gcBgMarkWorker", "runtime.gcDrain", "runtime.gcAssistAlloc", "runtime.gcStart", "runtime.gcMark", "runtime.bgsweep", "runtime.bgscavenge",
	}},
	{job: FailAssertion, names: []string{"__assert_fail", "__assert_perror_fail"}},
	{job: FailBounds, prefixes: []string{"runtime.panicBounds", "runtime.panicIndex", "runtime.panicSlice"}, parts: []string{
		"panic_bounds_check", "slice_index_fail", "_index_len_fail", "slice_index_order_fail", "__throw_out_of_range", "__glibcxx_assert_fail",
	}},
	{prefixes: []string{"runtime.panicCheck"}},
	// Go's morestack does come back, but only to restart the function.
	{job: Exit, parts: []string{"4core9panicking"}, prefixes: []string{
		"runtime.panic", "runtime.goPanic", "runtime.morestack", "__asan_report_load", "__asan_report_store",
	}, names: []string{
		"abort", "exit", "_exit", "_Exit", "quick_exit", "pthread_exit", "thrd_exit", "err", "errx", "verr", "verrx",
		"longjmp", "_longjmp", "siglongjmp", "__longjmp_chk", "__stack_chk_fail",
		"__chk_fail", "__fortify_fail", "_Unwind_Resume", "__cxa_throw", "__cxa_rethrow", "__cxa_bad_cast", "__cxa_bad_typeid",
		"__cxa_call_terminate", "__cxa_call_unexpected", "__cxa_pure_virtual", "__cxa_throw_bad_array_new_length",
		"__clang_call_terminate", "_ZSt9terminatev", "runtime.gopanic", "runtime.throw", "runtime.fatal",
	}},
}

// JobOf returns the job of the function with a symbol.
func JobOf(symbol string) Job {
	if strings.HasSuffix(symbol, "_noabort") { // a sanitizer's report, after which the program goes on
		return 0
	}
	isMangled := startsWith(symbol, "_Z", "_R")
	holds := func(part string) bool { return strings.Contains(symbol, part) }
	for _, e := range table {
		if slices.Contains(e.names, symbol) || startsWith(symbol, e.prefixes...) || isMangled && slices.ContainsFunc(e.parts, holds) {
			return e.job
		}
	}
	if startsWith(symbol, "_ZSt", "_ZNSt") && holds("__throw_") {
		return Exit
	}
	return RustAllocator(symbol)
}

// RustAllocator returns the job of a function that is Rust's way to the allocator, or 0.
func RustAllocator(symbol string) Job {
	if !strings.Contains(symbol, "raw_vec") && !strings.Contains(symbol, "__r") {
		return 0 // demangling is slow
	}
	switch name := strings.TrimPrefix(strings.TrimPrefix(symname.Qualified(symbol), "<"), "__rustc::"); {
	case startsWith(name, "__rust_dealloc", "__rdl_dealloc"):
		return Free
	case startsWith(name, "__rust_realloc", "__rdl_realloc"),
		startsWith(name, "alloc::raw_vec::") && (strings.Contains(name, "grow") || strings.Contains(name, "reserve")):
		return Grow
	case startsWith(name, "alloc::raw_vec::", "__rust_alloc", "__rust_no_alloc_shim", "__rdl_"):
		return Allocate
	}
	return 0
}

func startsWith(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
