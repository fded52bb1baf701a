// Costly uses of a standard library or a runtime, named at the user's line. No compiler makes these records.

include "whyopt/Remedies.td"

class Idiom<string name, string what, list<string> tags, string explanation, list<Remedy> remedies>
    : OptRemark<"whyopt/Idiom/" # name, Missed,
        "%(`%{Code}`%|this line%) " # what # " (%{Percent}%% of this hotspot's time%[, in %{Callee}%])",
        [RemarkArg<"Code", "value", "the user's expression">, RemarkArg<"Percent", "u8", "the part of the hotspot's time">,
         RemarkArg<"Callee", "function", "the library's routine that has most of it">]> {
  let Pass = "whyopt-report";
  let Layer = Machine;
  let Weight = Cause;
  let Tags = ["library"] # tags;
  let Explanation = explanation;
  let Remedies = remedies;
}

// Copies and allocations.

def IdiomClone : Idiom<"Clone", "makes a deep clone, which allocates and copies all that the value owns", ["allocation"],
  "Cloning a String or a Vec allocates a buffer and copies into it, once for each that the value holds. Dropping the clone frees them all.",
  [InRust<Remedy<"borrow the value in place of `.clone()`, and let the function that gets it take a reference", "the receiver neither keeps nor changes it">>,
   InRust<Remedy<"share it in an `Rc` or an `Arc`, or reuse the target's buffers with `clone_from`">>]>;

def IdiomDrop : Idiom<"Drop", "drops an owned value, such as a clone or a temporary collection, and frees its heap memory", ["allocation"],
  "The time is the allocator's. It is the second half of the cost of making the value, which is seen where that happens.",
  [InRust<Remedy<"take a reference in place of a value that the caller has to clone, or keep the value and `clear()` it for the next use",
                 "the value need not be owned here">>]>;

def IdiomCollect : Idiom<"Collect", "allocates a new collection each time", ["allocation"],
  "`collect`, `vec!` and `with_capacity` allocate, and an iterator of unknown length makes the collection grow in steps.",
  [InRust<Remedy<"use the iterator itself, or keep one collection, `clear()` it and `extend` it", "the elements are not needed after the next use">>]>;

def IdiomConversion : Idiom<"Conversion", "allocates a copy of a string or a slice", ["allocation"],
  "An owned string made from a borrowed one, or from bytes, gets a buffer of its own.",
  [InGo<Remedy<"keep to one of `string` and `[]byte`, with package bytes in place of strings, or convert once before the loop">>,
   InRust<Remedy<"keep the `&str` or the slice, or a `Cow`, in place of an owned copy", "the original lives long enough">>,
   InCxx<Remedy<"take a `std::string_view`, or pass the string by reference", "the original lives long enough">>]>;

def IdiomConcatenation : Idiom<"Concatenation", "concatenates strings: each time it allocates a new one, and copies all that came before", ["allocation"],
  "A string that is built by repeated concatenation is copied once for each piece, so the work grows with the square of its length.",
  [Given<"in-loop", InGo<Remedy<"write the pieces to a `strings.Builder`", "", [], "string-builder">>>,
   InGo<Remedy<"append the pieces to a `[]byte` that is used again; for a map's key, use a struct of the pieces">>,
   InCxx<Remedy<"append to one string with `+=`, after `reserve`, in place of `a + b`">>]>;

def IdiomGrowth : Idiom<"Growth", "outgrows its buffer, which is then allocated again and copied", ["allocation"],
  "A collection that starts small moves to a larger buffer many times before it reaches its size.",
  [InGo<Remedy<"give the slice its capacity beforehand, with `make([]T, 0, n)` or `slices.Grow`; for a builder or a buffer, call `Grow`", "", [], "preallocate">>,
   InRust<Remedy<"make room beforehand, with `with_capacity` or `reserve`", "", [], "reserve">>,
   InCxx<Remedy<"make room beforehand, with `reserve`", "", [], "reserve">>,
   Remedy<"keep the buffer from one use to the next, and double it when it is full", "nothing keeps the old contents">]>;

def IdiomRehash : Idiom<"Rehash", "outgrows its hash table, whose entries are then all placed again", ["allocation"],
  "A hash table that starts empty doubles many times, and each time moves every entry.",
  [Remedy<"give the table its size beforehand, with `reserve`, or keep it and clear it between uses", "the number of entries can be estimated">]>;

def IdiomPush : Idiom<"Push", "tests the capacity and stores the length for each element", ["loop"],
  "Any push may have to move the buffer, so the length stays in memory and the loop cannot be vectorized.",
  FillAtOnce>;

def IdiomShift : Idiom<"Shift", "inserts or removes inside an array, which moves every later element", [],
  "Doing so for each element makes the work grow with the square of the length.",
  [InRust<Remedy<"use a `VecDeque` for a queue, `retain` to remove many at once, or `swap_remove`", "the order does not matter, if it is `swap_remove`">>,
   InCxx<Remedy<"use a `std::deque` for a queue, or `std::remove_if` to erase many at once">>,
   InGo<Remedy<"take from the front by reslicing, remove many at once with `slices.DeleteFunc`, or append and sort once">>]>;

def IdiomBoxing : Idiom<"Boxing", "boxes a value: putting it in an interface allocates a copy", ["allocation"],
  "An interface holds a pointer. Any other value that outlives the frame, as the arguments of package fmt do, is copied to the heap.",
  [InGo<Remedy<"use the concrete type or a type parameter in place of `any`, or store a pointer that already exists">>]>;

def IdiomCounting : Idiom<"Counting", "copies or drops a shared pointer, which updates its reference count", ["atomic"],
  "Each copy adds to the count and each drop takes from it, by an atomic instruction if the program may have threads.",
  [InCxx<Remedy<"pass the `shared_ptr` by const reference, or pass the object itself, and move it where it changes hands", "another owner outlives the use">>,
   InRust<Remedy<"pass `&T` in place of a clone of the `Rc` or `Arc`", "another owner outlives the use">>]>;

// Containers.

def IdiomBitVector : Idiom<"BitVector", "works on a `std::vector<bool>`, which packs bits: each access is a shift and a mask, and each store rewrites a word", ["loop"],
  "Neighbouring elements share a word, so each store depends on the one before, and no loop over them is vectorized.",
  [InCxx<Remedy<"use a `std::vector<uint8_t>`, or work on whole words with `std::bitset` or a vector of `uint64_t`", "a byte for each element is acceptable">>]>;

def IdiomInclusiveRange : Idiom<"InclusiveRange", "counts with `..=`, whose extra test for the last value keeps the loop from being unrolled or vectorized", ["loop"],
  "An inclusive range may end at its type's greatest value, so it keeps a flag besides its counter, and the compiler cannot count the iterations.",
  [InRust<Remedy<"write the range as `a..b + 1`", "the end is below its type's greatest value">>,
   InRust<Remedy<"let the range run the loop, with `for_each`, `fold` or `sum`">>]>;

def IdiomDefaultHasher : Idiom<"DefaultHasher", "hashes its key with SipHash, the default of `HashMap` and `HashSet`", ["hash"],
  "SipHash resists keys chosen by an attacker, and takes several times as long on a short key as a multiplicative hash.",
  [InRust<Remedy<"give the map a faster hasher, such as that of the crate rustc-hash or foldhash", "no attacker chooses the keys">>,
   InRust<Remedy<"hash less often: use `entry` in place of a test and an insert, or index a `Vec` by a small integer key">>]>;

def IdiomHashLookup : Idiom<"HashLookup", "accesses a map, which hashes the key and probes the table", ["hash"],
  "Each access costs some tens of instructions, more for a string key, and often a cache miss.",
  [Remedy<"access it less often: keep the result in place of a second lookup, and number the keys so that an array can hold the values">,
   InGo<Remedy<"if it is filled here, give `make` its size, or keep the map and `clear` it">>]>;

def IdiomNodes : Idiom<"Nodes", "uses a node container, which allocates each element apart and reaches it through pointers", ["cache"],
  "`std::map`, `set`, `list` and `unordered_map` follow a pointer for each step, and call the allocator for each element.",
  [InCxx<Remedy<"keep the elements in one array: a `std::vector`, sorted for lookups, or a hash table with open addressing",
                "nothing relies on elements staying at their addresses">>]>;

def IdiomOrderedLookup : Idiom<"OrderedLookup", "searches a B-tree, which compares the key with several in each node", [],
  "A `BTreeMap` or `BTreeSet` keeps its keys in order, and pays for that in each access.",
  [InRust<Remedy<"use a `HashMap`, or index a `Vec` by a small integer key", "the order of the keys is not needed here">>]>;

// Control.

def IdiomThrow : Idiom<"Throw", "throws exceptions on a hot path: each is allocated, and unwinds the stack by tables", ["exception"],
  "A throw costs a microsecond or more, about a thousand times a return.",
  [InCxx<Remedy<"report what is no error by a value: `find` in place of `at`, `from_chars` in place of `stoi`, or a `std::optional`">>,
   InGo<Remedy<"return an error in place of a panic">>]>;

def IdiomDefer : Idiom<"Defer", "defers a call through the runtime", [],
  "A `defer` is nearly free unless it is in a loop, or the function has more than eight, or many returns.",
  [InGo<Remedy<"move the loop's body into a function of its own, or make the call directly", "the deferred call may run at the end of the iteration">>]>;

def IdiomTypeTest : Idiom<"TypeTest", "examines types at run time", [],
  "`dynamic_cast` walks the class hierarchy. Go looks up a table to convert to an interface, and calls a function to compare two.",
  [InCxx<Remedy<"use a virtual function, or a tag and `static_cast`, in place of `dynamic_cast`">>,
   InGo<Remedy<"assert or compare concrete types in place of interfaces, or do it once before the loop">>]>;

def IdiomReflection : Idiom<"Reflection", "works by reflection", [],
  "Each step checks types, and many allocate.",
  [InGo<Remedy<"write the code for the concrete type, or with a type parameter, and keep what reflection found out about each type">>]>;

def IdiomWriteBarrier : Idiom<"WriteBarrier", "stores pointers while the collector runs, each through a write barrier", ["allocation"],
  "While the collector marks, it must be told of every pointer that is overwritten.",
  [InGo<Remedy<"store indices or values in place of pointers">>,
   InGo<Remedy<"let the collector run less often: allocate less, or raise GOGC", "there is memory to spare">>]>;

def IdiomSort : Idiom<"Sort", "sorts through an indirect call for each comparison", ["call"],
  "The library cannot inline the comparison, and moves the elements without knowing their type.",
  [InGo<Remedy<"use `slices.Sort`, or `slices.SortFunc`, in place of package sort">>,
   InC<Remedy<"use a sort into which the comparison is inlined, such as C++'s `std::sort`, or a radix sort for integers">>]>;

def IdiomOrdering : Idiom<"Ordering", "orders its elements by comparing them, each many times", [], [{
  The loop is the library's, and what counts is how often it compares and what a comparison costs. Each
  compares afresh two elements that were seen before, and on unordered data its outcome is hard to foretell.}],
  [Remedy<"compute each element's key once and sort by the stored keys; if they are numbers, by a radix sort", "a key does not change during the sort">,
   Remedy<"order less: only the first few elements that are needed, or only those that changed since the last time">]>;

// Threads and linking.

def IdiomLock : Idiom<"Lock", "takes or releases a lock", ["atomic"],
  "Even a free lock costs two atomic operations, and one that is held sends the thread to sleep.",
  [Remedy<"lock once for a batch of work, or give each thread its own data and merge it afterwards", "no other thread needs each step as it happens">]>;

def IdiomChannel : Idiom<"Channel", "uses a channel, or starts or wakes a thread", ["atomic"],
  "Each message or start costs a lock or an atomic operation, and often a trip through the scheduler.",
  [Remedy<"hand over batches in place of single items, to workers that stay alive, through a channel with a buffer">,
   InGo<Remedy<"where one goroutine both sends and receives, use a slice as the queue">>]>;

def IdiomThreadLocal : Idiom<"ThreadLocal", "reaches a thread-local variable of a shared library, by a call into the dynamic loader", ["linking"],
  "Code built with -fPIC may be loaded late, so it asks `__tls_get_addr` where its thread-local variables are, in every function that uses one.",
  [InC<Remedy<"compile the library with -ftls-model=initial-exec, or give the variable `__attribute__((tls_model(\"initial-exec\")))`",
              "the library is loaded at start-up, or its thread-local data is small", ["-ftls-model=initial-exec"]>>,
   Remedy<"take the variable's address once, and pass it on">]>;

// Text, input and output.

def IdiomFlush : Idiom<"Flush", "flushes its stream, with a system call, each time", ["io"],
  "`std::endl` is a newline and a flush. Rust's `println!` locks the standard output, and flushes it at each line.",
  [InCxx<Remedy<"write `'\\n'` in place of `std::endl`", "no reader waits for each line">>,
   InRust<Remedy<"`writeln!` to one `BufWriter` around `stdout().lock()`", "no reader waits for each line">>,
   InC<Remedy<"flush once, when the output is complete", "no reader waits for each line">>]>;

def IdiomSystemCall : Idiom<"SystemCall", "reads or writes with a system call each time", ["io"],
  "A system call costs about as much as copying some kilobytes, however few bytes it moves.",
  [InGo<Remedy<"if the pieces are small, go through a `bufio.Writer` or `bufio.Reader`", "no reader waits for each piece">>,
   InRust<Remedy<"if the pieces are small, go through a `BufWriter` or `BufReader`", "no reader waits for each piece">>,
   InC<Remedy<"if the pieces are small, gather them in a buffer of 64 KB or so", "no reader waits for each piece">>]>;

def IdiomStream : Idiom<"Stream", "goes through a stream, which is locked and checked in each call", ["io"],
  "For a character or a few bytes, that costs more than moving them.",
  [InC<Remedy<"move large blocks with `fread` and `fwrite`, and work on the buffer; or use `getc_unlocked` and `putc_unlocked`",
              "no other thread uses the stream">>]>;

def IdiomFormat : Idiom<"Format", "formats or parses text with a general routine", ["io"],
  "The routine interprets a format or consults a locale on each call, and often allocates its result.",
  [InGo<Remedy<"append to a reused `[]byte` with `strconv.AppendInt` and its like, in place of package fmt">>,
   InRust<Remedy<"`write!` or `push_str` into one `String` that is used again; for a key, use a tuple in place of `format!`">>,
   InCxx<Remedy<"use `std::to_chars` and `std::from_chars` on a buffer that is used again", "the locale does not matter">>,
   InC<Remedy<"copy plain text with `memcpy`, and convert numbers by a loop over their digits", "the format is simple">>]>;

def IdiomPattern : Idiom<"Pattern", "compiles a regular expression each time", [],
  "Compiling a pattern costs far more than matching a short text with it.",
  [Remedy<"compile it once, and keep it in a static or package-level variable", "the pattern does not change">]>;

def IdiomDecoding : Idiom<"Decoding", "decodes UTF-8 a character at a time", [],
  "Characters have no fixed width, so finding or counting them walks the string from its start.",
  [InRust<Remedy<"work on `as_bytes()`; in place of `chars().nth(i)` in a loop, keep one iterator", "the characters that matter are ASCII">>,
   InGo<Remedy<"index the string's bytes, or convert it to `[]rune` once", "the characters that matter are ASCII">>]>;

// The C library's commonest routines, and their likes.

def IdiomCopy : Idiom<"Copy", "copies blocks of memory", [],
  "A long copy is limited by the caches. A short one of unknown length costs a call and a mispredicted choice of method.",
  [Remedy<"copy less: refer to the data where it is, swap buffers, or build the result in its final place">,
   Remedy<"if the blocks are a few bytes long, copy a constant size, which needs no call", "the buffers have room for that">]>;

def IdiomFill : Idiom<"Fill", "fills or clears blocks of memory", [],
  "Clearing a whole buffer or table for each use costs in proportion to its size, not to the part that is used.",
  [Remedy<"clear only the part that was used, or nothing that is overwritten anyway; for a table, stamp each entry with a generation">]>;

def IdiomCompare : Idiom<"Compare", "compares strings or blocks of memory", [],
  "Most comparisons fail in their first bytes, so the cost is that of making so many calls.",
  [Remedy<"compare less often: look the key up in a hash table, intern the strings and compare their numbers, or test a stored hash or the first byte first">]>;

def IdiomLength : Idiom<"Length", "walks a string to find its end", [],
  "A C string does not know its length. `strcat` walks the whole target before it appends.",
  [InC<Remedy<"keep the length, or a pointer to the end, beside the string">>]>;

def IdiomScan : Idiom<"Scan", "scans text for a byte or a substring", [],
  "The routine is fast for each byte. The time comes from scanning the same text again, or from very many short scans.",
  [Remedy<"scan each byte once: go on from the last match, or classify bytes by a table in one pass">]>;

def IdiomCase : Idiom<"Case", "classifies or converts a character through the locale", [],
  "Each character costs a call, to find the thread's table.",
  [InC<Remedy<"compare with the ASCII range, or use a table of your own", "the text is ASCII, or the locale is C">>]>;

def IdiomMath : Idiom<"Math", "calls a math routine for each value", ["float"],
  "A power, a logarithm or a sine takes some tens of cycles, to be right in the last bit for every argument.",
  [Remedy<"call it less often: multiply out a small integer power, move what does not change out of the loop, or tabulate the few arguments that occur">,
   Remedy<"use single precision, or a short polynomial", "less accuracy is acceptable">]>;

def IdiomWideDivision : Idiom<"WideDivision", "divides 128-bit integers, in software", ["division"],
  "No processor has the whole operation, so the compiler calls a routine.",
  [Remedy<"for a fixed modulus, use Montgomery's or Barrett's reduction; or divide in 64 bits where the operands fit">]>;

def IdiomRandom : Idiom<"Random", "draws from the library's shared random generator", [],
  "`rand` and `random` take a lock for each number.",
  [Remedy<"keep a small generator of your own, such as xoshiro or PCG, in a local variable", "another sequence of numbers is acceptable">]>;

def IdiomClock : Idiom<"Clock", "reads the clock", [],
  "A reading takes some tens of nanoseconds, and far more where it needs a system call.",
  [Remedy<"read it once for many iterations", "a coarser time is acceptable">]>;

// Calls.

let Namespace = "whyopt", Pass = "whyopt-report", Layer = Machine, Weight = Cause, Anchor = AnchorCall in {

def DynamicCall : OptRemark<"DynamicCall", Missed,
    "%(`%{Call}`%|this%) is an indirect call%[ through %{Through}%], which cannot be inlined, of functions as small as %{Callee}",
    [RemarkArg<"Call", "value", "the call, as source text">, RemarkArg<"Through", "string", "the language's means">, RemarkArg<"Callee", "function">]> {
  let Tags = ["call"];
  let Explanation = "Most of the time beneath the call is in functions of a few instructions, so calling costs as much as the work.";
  let Remedies = [
    InGo<RemedyIf<"Through", "dictionary", "write the function for the concrete type: a method of a type parameter is called through a table">>,
    InGo<Remedy<"switch on the usual concrete types and call those directly, or let one call do a whole slice">>,
    InRust<Remedy<"take `impl Trait` or an enum in place of `dyn`, or let one call do a whole slice", "the types are known where it is called">>,
    InC<Remedy<"group the items by their function, and let one call do a whole group; or switch on a tag", "the set of functions is known">>];
}

def LinkageCall : OptRemark<"LinkageCall", Missed,
    "%{Callee} is in this library, but is called through the PLT and not inlined, since another library may replace it",
    [RemarkArg<"Callee", "function">]> {
  let Tags = ["call", "linking"];
  let Explanation = "An exported function of a shared library can be interposed when the program is loaded, so even its own library calls it through a table.";
  let Remedies = [
    InC<Remedy<"compile with -fno-semantic-interposition, or make %{Callee} static or hidden", "nothing replaces it at run time", ["-fno-semantic-interposition"]>>,
    InC<Remedy<"if it is in another file, link with -Wl,-Bsymbolic-functions", "nothing replaces the library's functions at run time">>];
}

let Weight = Info, Tags = ["phrase"], Scope = Module, Anchor = AnchorNone in {

def CallStays : OptRemark<"Phrase/CallStays", Analysis, "%{Callee} is called each time; %{Text}",
    [RemarkArg<"Callee", "function">, RemarkArg<"Text", "string", "the headline of another kind">]> {
  let Explanation = "Go's compiler says why a function is never inlined at its definition, and nothing at its calls.";
}

def RareCall : OptRemark<"Phrase/RareCall", Analysis, "its call of %{Callee} hardly runs, but counts against the budget", [RemarkArg<"Callee", "function">]> {
  let Explanation = "Go's inliner counts every path alike. A call that is not inlined costs 57 of the 80, and its arguments more.";
  let Remedies = [InGo<Remedy<"do without the call on the rare path: use an error value that is made once, or set a flag and build the error later">>];
}

}

}
