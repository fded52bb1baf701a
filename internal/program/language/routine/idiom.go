package routine

import (
	"slices"
	"strings"
	"sync"

	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/program/symname"
)

// An Idiom is a use of a standard library or a runtime that has a known cost, and a known way around it.
type Idiom uint8

// The idioms. Where the library's code for one leads into that for another, the earlier names the cause.
const (
	Throw Idiom = iota + 1
	Pattern
	Counting
	DefaultHasher
	Rehash
	Clone
	Flush
	SystemCall
	Format
	Concatenation
	Conversion
	Collecting
	BitVector
	Shift
	Growth
	Drop
	Push
	InclusiveRange
	Nodes
	HashLookup
	OrderedLookup
	Boxing
	Defer
	TypeTest
	Reflection
	WriteBarrier
	Sort
	Channel
	Lock
	ThreadLocal
	Stream
	Decoding
	BlockCopy
	Fill
	Compare
	Length
	Scan
	Case
	Math
	WideDivision
	Random
	Clock
	Ordering

	// IdiomCount is above every Idiom.
	IdiomCount
)

// A Frame is a function of a standard library that was running, inlined or not. Line tables give an
// inlined one no symbol, so it is known by its file and its own name.
type Frame struct{ File, Name string }

// A Trail is what lies between a line of the user's and an instruction.
type Trail struct {
	// Line is the user's source text.
	Line   string
	Frames []Frame
	// Callees are the symbols of the library's functions that were called on the way, or by the instruction.
	Callees []string
	// Calls is the job of the routine that the instruction calls.
	Calls Job
}

// A sign tells an idiom's code. Its lists are parted by spaces, and * stands for any text.
type sign struct {
	idiom Idiom
	// frames are FILE#NAME, with the end of the file's path. callees are names with all their scopes.
	frames, callees string
	// only limits the frames to the instructions with some jobs; the rest is work that the user asked for.
	only func(Job) bool
	// written is text that the user's line must have for the frames to count.
	written string
}

func movesMemory(j Job) bool { return j.UsesHeap() || j == Copy }
func allocates(j Job) bool   { return j == Allocate || j == Grow }

var signs = []sign{
	{idiom: Throw, callees: "__cxa_throw __cxa_rethrow __cxa_allocate_exception __cxa_begin_catch __cxa_end_catch _Unwind_Resume std::__throw_* " +
		"std::rethrow_exception runtime.gopanic"},
	{
		idiom: Pattern, frames: "bits/regex_compiler.tcc#* bits/regex_compiler.h#_Compiler",
		callees: "regcomp regexp.Compile* regexp.MustCompile* regexp.compile regexp.Match regexp.MatchString",
	},
	{
		idiom: Counting, only: func(j Job) bool { return j == 0 },
		frames: "bits/shared_ptr_base.h#_M_add_ref* bits/shared_ptr_base.h#_M_release bits/shared_ptr_base.h#*__shared_count " +
			"__memory/shared_*.h#__add_shared __memory/shared_*.h#__release_shared alloc/src/sync.rs#clone alloc/src/sync.rs#drop alloc/src/rc.rs#clone alloc/src/rc.rs#drop",
	},
	{idiom: DefaultHasher, frames: "core/src/hash/sip.rs#* std/src/hash/random.rs#*"},
	{idiom: Rehash, frames: "hashbrown*/raw*#reserve_rehash* bits/hashtable.h#_M_rehash* __hash_table#__*rehash*"},
	{idiom: Clone, frames: "alloc/src/string.rs#clone alloc/src/vec/mod.rs#clone alloc/src/boxed.rs#clone alloc/src/collections/*#clone* hashbrown*#clone*"},
	{
		idiom: Flush, frames: "ostream#endl ostream#flush bits/ostream.h#endl bits/ostream.h#flush std/src/io/stdio.rs#_print std/src/io/stdio.rs#_eprint",
		callees: "fflush std::endl std::ostream::flush std::basic_ostream::flush std::io::stdio::_print",
	},
	{idiom: SystemCall, frames: "std/src/fs.rs#write* std/src/fs.rs#read fmt/print.go#fmt.Print*", callees: "read write pread pwrite pread64 pwrite64 send recv fmt.Print* " +
		"os.(*File).Write* os.(*File).Read os.(*File).ReadAt os.(*File).write os.(*File).read"},
	{
		idiom: Format, frames: "alloc/src/fmt.rs#format* core/src/fmt/*#* sstream#*",
		callees: "*printf *printf_chk *scanf strtod strtof atof strftime fmt.* std::ostream::operator<< std::ostream::_M_insert std::istream::operator>> " +
			"std::istream::_M_extract std::basic_*stringstream::* std::basic_ios::init std::locale::* std::ios_base::* alloc::fmt::format* core::fmt::write",
	},
	{idiom: Concatenation, callees: "runtime.concatstring* runtime.concatbyte*", frames: "bits/basic_string.*#operator+ bits/basic_string.h#__str_concat"},
	{
		idiom: Conversion, only: movesMemory,
		callees: "runtime.slicebytetostring runtime.stringtoslice* runtime.slicerunetostring runtime.intstring std::basic_string::_M_construct std::basic_string::substr",
		frames: "alloc/src/string.rs#*to_string alloc/src/string.rs#from alloc/src/str.rs#to_owned alloc/src/str.rs#to_*case alloc/src/slice.rs#to_vec* " +
			"bits/basic_string.*#_M_construct* bits/basic_string.h#substr",
	},
	{idiom: Collecting, frames: "core/src/iter/traits/iterator.rs#collect alloc/src/vec/spec_from_*#from_* alloc/src/vec/mod.rs#with_capacity", only: allocates},
	{idiom: BitVector, frames: "bits/stl_bvector.h#* __bit_reference#* __vector/vector_bool.h#*"},
	{
		idiom: Shift, only: func(j Job) bool { return j == Copy },
		frames: "alloc/src/vec/mod.rs#*remove alloc/src/vec/mod.rs#insert* alloc/src/string.rs#remove alloc/src/string.rs#insert* " +
			"bits/vector.tcc#_M_erase bits/vector.tcc#_M_insert_aux slices/slices.go#slices.Delete slices/slices.go#slices.Insert",
	},
	{
		idiom: Growth, frames: "bits/vector.tcc#_M_realloc_* *vector*#__*_back_slow_path",
		callees: "realloc runtime.growslice* bytes.growSlice bytes.(*Buffer).grow std::basic_string::_M_mutate alloc::raw_vec::*grow* alloc::raw_vec::*reserve*",
	},
	{idiom: Drop, frames: "core/src/ptr/mod.rs#drop_in_place core/src/ptr/mod.rs#drop_glue", only: func(j Job) bool { return j == Free }},
	{idiom: Push, frames: "alloc/src/vec/mod.rs#push* alloc/src/string.rs#push"},
	{idiom: InclusiveRange, frames: "core/src/iter/range.rs#spec_next*", written: "..="},
	{
		idiom: Nodes, callees: "std::_Rb_tree_* std::__detail::_List_node_base::*",
		frames: "bits/stl_tree.h#* bits/stl_list.h#* bits/list.tcc#* bits/forward_list.*#* bits/hashtable*.h#* __tree#* __hash_table#*",
	},
	{
		idiom: HashLookup, frames: "hashbrown*#* std/src/collections/hash/*#*",
		callees: "runtime.mapaccess* runtime.mapassign* runtime.mapdelete* runtime.mapIter* runtime.mapiter*",
	},
	{idiom: OrderedLookup, frames: "alloc/src/collections/btree/search.rs#*"},
	{idiom: Boxing, callees: "runtime.convT*"},
	{idiom: Defer, callees: "runtime.deferproc* runtime.deferreturn"},
	{idiom: TypeTest, callees: "__dynamic_cast runtime.assertE2I* runtime.typeAssert runtime.interfaceSwitch runtime.efaceeq runtime.ifaceeq"},
	{idiom: Reflection, callees: "reflect.* binary.Read binary.Write"},
	{idiom: WriteBarrier, callees: "runtime.gcWriteBarrier* gcWriteBarrier runtime.wbMove runtime.wbZero"},
	{idiom: Sort, callees: "qsort qsort_r sort.Slice* sort.Sort sort.Stable"},
	{
		idiom: Channel, frames: "std/src/sync/mpmc/*#* std/src/sync/mpsc*#*",
		callees: "runtime.chansend* runtime.chanrecv* runtime.select* runtime.newproc pthread_create pthread_cond_* std::thread::_M_start_thread std::condition_variable::*",
	},
	{
		idiom: Lock, frames: "std/src/sys/sync/mutex/*#* std/src/sys/sync/rwlock/*#* sync/mutex.go#* sync/rwmutex.go#*",
		callees: "pthread_mutex_*lock pthread_rwlock_*lock pthread_spin_*lock mtx_*lock sync.(*Mutex).* sync.(*RWMutex).*",
	},
	{idiom: ThreadLocal, callees: "__tls_get_addr"},
	{idiom: Stream, callees: "getc fgetc getchar ungetc putc fputc putchar fputs puts fread fwrite std::istream::get std::ostream::put std::ostream::write std::__ostream_insert"},
	{idiom: Decoding, frames: "core/src/str/validations.rs#next_code_point* core/src/str/count.rs#* core/src/str/iter.rs#advance_by", callees: "runtime.decoderune runtime.countrunes utf8.RuneCount*"},
	{idiom: BlockCopy, callees: "memcpy memmove mempcpy __memcpy_chk __memmove_chk strcpy strncpy stpcpy runtime.memmove runtime.typedmemmove runtime.typedslicecopy runtime.duffcopy"},
	{idiom: Fill, callees: "memset bzero __memset_chk runtime.memclr* runtime.duffzero"},
	{idiom: Compare, callees: "memcmp bcmp strcmp strncmp strcasecmp strncasecmp strcoll std::basic_string::compare runtime.memequal runtime.cmpstring bytealg.Compare"},
	{idiom: Length, callees: "strlen strnlen wcslen strcat strncat __strcat_chk"},
	{idiom: Scan, callees: "memchr memrchr memmem strchr strrchr strstr strspn strcspn strpbrk strtok strtok_r std::basic_string::find* strings.*Index* bytes.*Index* bytealg.Index* stringslite.Index*"},
	{idiom: Case, callees: "tolower toupper towlower towupper isalpha isalnum isspace isupper islower ispunct __ctype_*_loc"},
	{idiom: Math, callees: mathNames() + " math.Pow math.pow math.Exp math.archExp math.Log math.log math.Sin math.sin math.Cos math.cos math.Mod math.mod math.atan* math.tan*"},
	{idiom: WideDivision, callees: "__udivti3 __umodti3 __divti3 __modti3 __udivmodti4"},
	{idiom: Random, callees: "rand random drand48 lrand48"},
	{idiom: Clock, callees: "clock_gettime gettimeofday clock std::chrono::*_clock::now time.Now time.Since std::time::Instant::now"},
	{
		idiom: Ordering,
		frames: "bits/stl_algo.h#__unguarded_* bits/stl_algo.h#__intro* bits/stl_algo.h#__*_sort* bits/stl_algo.h#__move_me* bits/stl_algo.h#__merge_* " +
			"__algorithm/*sort.h#* __algorithm/nth_element.h#* core/src/slice/sort*#*",
	},
}

// mathNames lists the costly functions of libm, in each precision.
func mathNames() string {
	var names []string
	for name := range strings.FieldsSeq("pow exp exp2 expm1 log log2 log10 log1p sin cos sincos tan asin acos atan atan2 sinh cosh tanh cbrt hypot fmod erf lgamma tgamma") {
		names = append(names, name, name+"f", name+"l")
	}
	return strings.Join(names, " ")
}

// A glob is the pieces of a pattern between its stars.
type glob []string

func (g glob) matches(text string) bool {
	text, ok := strings.CutPrefix(text, g[0])
	if !ok || len(g) == 1 {
		return ok && text == ""
	}
	for _, piece := range g[1 : len(g)-1] {
		if _, text, ok = strings.Cut(text, piece); !ok {
			return false
		}
	}
	return strings.HasSuffix(text, g[len(g)-1])
}

func globs(list, prefix string) (all []glob) {
	for pattern := range strings.FieldsSeq(list) {
		all = append(all, strings.Split(prefix+pattern, "*"))
	}
	return all
}

type compiledSign struct {
	sign
	frames, callees []glob
}

var compiledSigns = sync.OnceValue(func() (all []compiledSign) {
	for _, s := range signs {
		all = append(all, compiledSign{s, globs(s.frames, "*/"), globs(s.callees, "")})
	}
	return all
})

// IdiomOf returns the idiom whose code a trail runs through, or 0.
func IdiomOf(trail Trail) Idiom {
	var frames, callees []string
	for _, frame := range trail.Frames {
		frames = append(frames, "/"+frame.File+"#"+ownName(frame.Name))
	}
	for _, symbol := range trail.Callees {
		callees = append(callees, symname.Qualified(symbol))
	}
	anyMatch := func(patterns []glob, texts []string) bool {
		return slices.ContainsFunc(texts, func(text string) bool {
			return slices.ContainsFunc(patterns, func(g glob) bool { return g.matches(text) })
		})
	}
	for _, s := range compiledSigns() {
		if anyMatch(s.callees, callees) || (s.only == nil || s.only(trail.Calls)) && strings.Contains(trail.Line, s.written) && anyMatch(s.frames, frames) {
			return s.idiom
		}
	}
	return 0
}

// ownName drops the type arguments that debug information adds to a function's name.
func ownName(name string) string {
	if at := strings.IndexAny(name, "<["); at > 0 && !strings.HasSuffix(name[:at], "operator") {
		return name[:at]
	}
	return name
}

// IsClone reports whether a frame is Rust's clone of a type, which is mostly derived, and so no one's line.
func IsClone(frame Frame) bool {
	return language.OfFile(frame.File) == language.Rust && ownName(frame.Name) == "clone"
}

// IsFunctionWrapper reports whether a frame is the call operator of std::function.
func IsFunctionWrapper(frame Frame) bool {
	return strings.HasSuffix(frame.File, "/bits/std_function.h") || strings.HasSuffix(frame.File, "/__functional/function.h")
}

// OnlySetsErrno reports whether a function of libm has an instruction, and is called only for a bad argument.
func OnlySetsErrno(symbol string) bool { return symbol == "sqrt" || symbol == "sqrtf" }

// IsGoRuntime reports whether a symbol is that of a routine which Go's compiler calls by itself.
func IsGoRuntime(symbol string) bool { return startsWith(symbol, "runtime.", "gcWriteBarrier") }

// GoCallMeans says through what a Go function made an indirect call of another.
func GoCallMeans(caller, callee string) string {
	name := symname.Qualified(callee)
	switch isMethod := strings.Count(name, ".") == 2 && !strings.Contains(name, ".func") && !strings.HasSuffix(name, "-fm"); {
	case !isMethod:
		return "a function value"
	case strings.Contains(caller, "[go.shape."):
		return "an interface or a generic function's dictionary"
	}
	return "an interface"
}
