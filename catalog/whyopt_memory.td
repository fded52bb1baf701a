// Memory traffic that the source does not show: values read again, copies and allocations.

include "whyopt/Causes.td"

// Pasting with # takes the value of a variable only if it is local to a block such as this.
let Namespace = "whyopt" in {

defvar WriterArg = Source<"Writer", "the store or call that may change it">;
defvar Why = RemarkArg<"Why", "string", "why the compiler cannot rule that out">;

let Tags = ["loop", "alias", "memory"] in {

def RepeatedLoad : LoopCost<"RepeatedLoad",
    "`%{Load}` is loaded again in every iteration%[ under `%{Guard}`%], because the %{WriterKind} `%{Writer}` may alias it and change it: %{Why}"
    # "%[; %{Effect}%]%[ (`%{Pointer}` is not restrict)%]",
    [Source<"Load", "the load whose address never changes">, Source<"Guard", "the test that it is conditional on">,
     RemarkArg<"WriterKind", "string", "`store to` or `call`">, WriterArg, Why, RemarkArg<"Effect", "string", "what that means for vectorizing">, PointerArg], [{
  The address is the same in every iteration, but alias analysis cannot show that the loop leaves the
  value alone, so it cannot be kept in a register. When the value is the loop's bound or an array's
  base, the loop cannot be vectorized either. Stores of `char`, `uint8_t` and `std::byte` are the usual
  culprits, since the language lets them change an object of any type.}]> {
  let Headline = "`%{Load}` is loaded again in every iteration%[ under `%{Guard}`%], because the %{WriterKind} `%{Writer}` may alias it%[; %{Effect}%]";
  let Notes = [Note<"Writer", "the %{WriterKind} `%{Writer}` may change `%{Load}`: %{Why}">];
  let Remedies = [
    Remedy<"read `%{Load}` into a local variable before the loop", "the loop does not change `%{Load}`", [], "hoist-load:%{Load}">,
    RestrictPointer];
}

def RepeatedStore : LoopCost<"RepeatedStore",
    "`%{Store}` is updated in memory in every iteration%[ under `%{Guard}`%], because `%{Other}` may alias it: %{Why}%[ (`%{Pointer}` is not restrict)%]",
    [Source<"Store", "the store whose address never changes">, Source<"Guard", "the test that it is conditional on">,
     Source<"Other", "the access or call that may touch it">,
     Why, PointerArg], [{
  The loop accumulates into one address. The value would live in a register, and be stored once at the
  end, if nothing else in the loop could read or write that address.}]> {
  let Headline = "`%{Store}` is updated in memory in every iteration%[ under `%{Guard}`%], because `%{Other}` may alias it";
  let Notes = [Note<"Other", "`%{Other}` may touch `%{Store}`: %{Why}">];
  let Remedies = [
    Remedy<"keep `%{Store}` in a local variable, and store it once after the loop",
           "nothing else reads or writes `%{Store}` during the loop", [], "promote:%{Store}">,
    RestrictPointer];
}

def RepeatedCall : LoopCost<"RepeatedCall",
    "`%{Call}` is called again in every iteration, because the %{WriterKind} `%{Writer}` may change what it reads",
    [Source<"Call", "the call whose arguments never change">, RemarkArg<"WriterKind", "string", "`store to` or `call`">, WriterArg], [{
  The function only reads memory and its arguments are the same each time, so it would be called once
  before the loop if the loop did not write what it may read. With `strlen` this turns linear work
  into quadratic.}]> {
  let Tags = ["loop", "alias", "memory", "call"];
  let Notes = [Note<"Writer", "the %{WriterKind} `%{Writer}` may change its result">];
  let Remedies = [Remedy<"call `%{Call}` once, before the loop", "the loop does not change its result", [], "hoist-load:%{Call}">];
}

def LocalEscapes : LoopCost<"LocalEscapes",
    "the local `%{Local}` (%[%{Type}, %]%{Bytes} bytes) stays in memory, because its address escapes: it is %{How} `%{Escape}`; "
    # "so `%{Other}` may alias it, and `%{Access}` goes through memory in every iteration",
    [Source<"Local", "the variable, at its declaration">, RemarkArg<"Type", "string">, RemarkArg<"Bytes", "u64">,
     RemarkArg<"How", "string", "such as `passed to`">, Source<"Escape", "where the address gets out">,
     Source<"Other", "the access or call that may now reach the variable">, Source<"Access", "the first access that pays">], [{
  A local variable lives in registers only while the compiler sees every use of its address. Once the
  address is stored, or passed to a function that may keep it, any store through a pointer and any
  call may change the variable. The loop then loads and stores it each time, and sums kept in it
  cannot be vectorized.}]> {
  let Tags = ["loop", "alias", "memory", "escape"];
  let Headline = "the local `%{Local}` stays in memory because its address escapes, so `%{Access}` goes through memory in every iteration";
  let Notes = [Note<"Escape", "`%{Local}` escapes here: its address is %{How} `%{Escape}`">,
               Note<"Other", "from then on, `%{Other}` may alias it">];
  let Remedies = [Remedy<"let the loop work on a copy of `%{Local}` whose address is never taken",
                         "nothing reaches `%{Local}` through the escaped address during the loop", [], "promote:%{Local}">];
}

def RuntimeChecks : LoopCost<"RuntimeChecks",
    "run-time checks (%{Checks}) guard the store to `%{Store}` against `%{Other}`%[ (`%{Pointer}` is not restrict)%]",
    [RemarkArg<"Checks", "u32", "the pairs of address ranges that are compared">, Source<"Store", "a store of one pair">,
     Source<"Other", "the access that it may overlap">, PointerArg], [{
  The loop is vectorized on condition that its arrays do not overlap, which is tested each time that
  it is entered. That costs little before a long loop and much before a short one. If they do overlap,
  a scalar copy runs instead.}]> {
  let Outcome = Analysis;
  let Weight = Info;
  let Tags = ["loop", "alias", "memory", "checks"];
  let Headline = "run-time checks guard the store to `%{Store}` against `%{Other}`";
  let Notes = [Note<"Other", "`%{Other}` may overlap it">];
  let Remedies = [
    RestrictPointer,
    Given<"disjoint", InClang<Remedy<"drop the checks, with `#pragma clang loop vectorize(assume_safety)`",
           "`%{Store}` and `%{Other}` never overlap, nor do the loop's other accesses", [], "loop-pragma:vectorize(assume_safety)">>>];
}

}

defvar ByValue = "%[, to pass it by value to `%{Callee}`%[ as parameter `%{Parameter}`%]%]";
defvar ByValueArgs = [Source<"Callee", "the function that takes the copy">, Source<"Parameter", "its parameter, at the declaration">];

let Anchor = AnchorCall, Tags = ["memory", "copy"] in {

def AggregateCopy : Cost<"AggregateCopy",
    "`%{Value}` is copied by %{Means}: %[%{Type}, %]%(%{Bytes} bytes%|with all that it owns%)" # ByValue # "%[, into %{Destination}%]",
    [Source<"Value", "what is copied">, RemarkArg<"Means", "string", "`memcpy`, `its copy constructor` or `its copy assignment`">, RemarkArg<"Type", "string">,
     RemarkArg<"Bytes", "u64", "absent for a copy constructor, which may copy any amount">] # ByValueArgs
    # [RemarkArg<"Destination", "string", "`a local variable`, `the result`, `a member`, `a lambda's capture` or `a temporary of another type`">], [{
  An assignment, an initialization or a by-value argument copies a whole object, and the optimizer did
  not remove the copy. The source shows no sign of it. Plain copies are reported from 64 bytes, and
  copy constructors when they call out, allocate, move memory or count references atomically.}]> {
  let Headline = "`%{Value}`%[ (%{Type})%] is copied%(, all %{Bytes} bytes%| by %{Means}%)%[, each time that it is passed by value to `%{Callee}`%]";
  let Notes = [Note<"Parameter", "`%{Callee}` takes `%{Parameter}` by value">];
  let Remedies = [
    InC<RemedyIf<"Callee", "", "make %(the parameter `%{Parameter}`%|that parameter%) of `%{Callee}` a const reference, or in C a pointer to const",
             "`%{Callee}` does not change its copy, and the original does not change during the call", [], "const-ref">>,
    InC<RemedyIf<"Destination", "result", "return a const reference or a pointer to `%{Value}`",
             "`%{Value}` outlives the call, and does not change while the caller uses the result", [], "const-ref-result">>,
    InCxx<RemedyIf<"Destination", "capture", "let the lambda capture by reference",
             "the lambda does not outlive the original, which does not change while the lambda is in use", [], "capture-ref">>,
    InCxx<RemedyIf<"Destination", "temporary", "declare the loop's variable `const auto &`: its type is not the element's, whose key is const in a map",
             "the element does not change while the variable is in use", [], "const-ref-local">>,
    RemedyIf<"Destination", "member", "keep a reference or a pointer to `%{Value}` in the member, or move into it",
             "the original outlives the object, or is not needed afterwards">,
    InC<RemedyIf<"Destination", "local", "refer to the original, with a const reference or a pointer, in place of the local copy",
             "the copy is not changed, nor is the original while the copy is in use", [], "const-ref-local">>];
}

def TableCopy : Cost<"TableCopy", "the local `%{Local}` is copied from its constant initial value each time: %{Bytes} bytes",
    [Source<"Local", "the variable, at its declaration">, RemarkArg<"Bytes", "u64">], [{
  A local array or struct with an initializer is filled anew whenever its declaration is reached. The
  optimizer removes that only if it can see that nothing writes to the variable.}]> {
  let Remedies = [InC<Remedy<"declare `%{Local}` static const", "nothing writes to it", [], "static-const">>];
}

def AllocationInLoop : Cost<"AllocationInLoop",
    "`%{Site}` allocates%[ %{Bytes} bytes%] with %{Allocator} %{When}%[, and `%{Release}` frees it in the same iteration%]",
    [Source<"Site", "the expression in the user's code">, RemarkArg<"Bytes", "u64">, RemarkArg<"Allocator", "string">,
     RemarkArg<"When", "string", "in every iteration, only in some, or for a temporary string">, Source<"Release", "where the loop frees it">], [{
  A call to the allocator survives inside a loop. It often comes from a container or string that is
  declared in the loop's body, or that grows there. Each costs tens of nanoseconds, and stops
  vectorizing.}]> {
  let Tags = ["loop", "memory", "allocation"];
  let Headline = "`%{Site}` allocates%[ %{Bytes} bytes%] on the heap %{When}";
  let Notes = [Note<"Release", "it is freed here, in the same iteration">];
  let Remedies = [
    RemedyIf<"Release", "", "allocate once before the loop and reuse the memory", "no iteration keeps the memory, or relies on its being fresh">,
    InCxx<RemedyIf<"When", "temporary", "make the string once, before the loop, or let the callee take a `std::string_view`", "the callee does not keep the text">>,
    Given<"varying-size", RemedyIf<"When", "some", "reserve the final size before the loop", "that size can be estimated">>,
    Given<"fixed-size", RemedyIf<"When", "some", "keep the objects in one array, or reuse freed ones from a pool", "they may move, or are all of one size">>,
    RemedyIf<"When", "every", "take the memory from one block that is allocated before the loop", "the objects can be freed together">];
}

}

}
