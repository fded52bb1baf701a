// GCC's optimization records. They have no names, so the wording tells the kinds apart.

include "whyopt/Remedies.td"

// GCC appends whatever it prints next without a class of its own to the record before.
class GCCRemark<string name, RemarkOutcome outcome, string message, list<RemarkArg> args, string explanation>
    : OptRemark<name, outcome, message # "%[\n%|\n%{More}%]",
                !listconcat(args, [RemarkArg<"More", "string", "unrelated text that GCC printed next">])> {
  let Namespace = "gcc";
  let Versions = [11, 12, 13, 14, 15, 16];
  let Explanation = explanation;
}

// A reason that comes before the verdict on a loop. GCC tries several vector sizes, so there may be
// some even for a loop that it then vectorizes.
class Obstacle<string name, string message, list<RemarkArg> args, string headline, string explanation,
               list<Remedy> remedies = []> : GCCRemark<name, Missed, message, args, explanation> {
  let Pass = "vect";
  let Scope = Region;
  let Family = "vectorize";
  let Decides = false;
  let Weight = Cause;
  let Tags = ["loop", "vectorize"];
  let Headline = "not vectorized: " # headline;
  let Preamble = "not vectorized: ";
  let Remedies = remedies;
}

defvar Statement = RemarkArg<"Statement", "value", "the statement, in GIMPLE">;
defvar Accesses = [RemarkArg<"Access", "value">, RemarkArg<"OtherAccess", "value">];
defvar Bytes = RemarkArg<"VectorBytes", "u32">;
defvar Restrict = Remedy<"declare the pointer parameters `restrict`", "the arrays do not overlap", [], "restrict">;
defvar IVDep = Remedy<"put `#pragma GCC ivdep` before the loop", "no iteration touches memory that another writes">;
defvar Associative = Remedy<"compile this file with -fassociative-math -fno-signed-zeros -fno-trapping-math -fvect-cost-model=dynamic",
                            "results that are rounded differently are acceptable",
                            ["-fassociative-math", "-fno-signed-zeros", "-fno-trapping-math", "-fvect-cost-model=dynamic"]>;
defvar FindExitFirst = Remedy<"find the last index in a loop of its own, then do the work in a counted loop",
                              "the work does not change the outcome of the exit test">;
defvar NewerTarget = Remedy<"compile with -march=native", "the program runs only on processors like this one", ["-march=native"]>;

// The loop vectorizer.

let Pass = "vect", Scope = Region, Family = "vectorize", Tags = ["loop", "vectorize"] in {

def Vectorized : GCCRemark<"Vectorized", Passed,
    "%[epilogue %]loop vectorized using %[masked %]%(%{VectorBytes} byte%|variable length%) vectors%[ and unroll factor %{UnrollFactor}%]",
    [Bytes, RemarkArg<"UnrollFactor", "u32">], [{
  The loop has a vector body. A second record with narrower vectors is about the iterations that
  the first body leaves over.}]> {
  let Headline = "vectorized%[ with vectors of %{VectorBytes} bytes%]";
}

def NotVectorized : GCCRemark<"NotVectorized", Missed, "couldn't vectorize loop", [],
  "The verdict on a loop that stays scalar. The reasons are in the records just before it."> {
  let Headline = "loop not vectorized";
  let Preamble = "loop not vectorized";
}

def VersionedForAliasing : GCCRemark<"VersionedForAliasing", Passed,
    "loop versioned for vectorization because of possible aliasing", [], [{
  The loop exists twice. Checks before it choose the vector copy if the arrays are apart, and the
  scalar copy if they overlap. In a short loop the checks can cost more than the vectors save.}]> {
  let Family = "";
  let Tags = ["loop", "vectorize", "alias"];
  let Headline = "vectorized behind run-time checks for overlap";
  let Remedies = [Restrict];
}

def InOrderReduction : GCCRemark<"InOrderReduction", Analysis, "using an in-order (fold-left) reduction.", [], [{
  The loop accumulates a floating-point sum or product, and changing the order would change the
  rounding. Even if GCC vectorizes the rest, it adds the lanes one at a time, so each iteration
  still waits for the one before it.}]> {
  let Family = "";
  let Weight = Cause;
  let Tags = ["loop", "vectorize", "float"];
  let Headline = "this floating-point reduction may not be reordered, so it runs one element at a time";
  let Remedies = [
    Associative,
    Remedy<"for this loop alone, put `#pragma omp simd reduction(+:VARIABLE)` before it and compile with -fopenmp-simd",
           "a result that is rounded differently is acceptable">];
}

}

let Tags = ["loop", "vectorize", "alias", "memory"] in {

def UnknownTripCount : Obstacle<"UnknownTripCount", "not vectorized: number of iterations cannot be computed.", [],
    "the number of iterations is not known when the loop starts", [{
  Either the loop ends on a test of its data, or its bound is loaded from memory that a store in
  the loop may change. A store through a char pointer may change anything, so a bound such as
  p->count is loaded again each time.}],
  [Given<"stores", Remedy<"if the bound or an array's address is a field or a global, copy it into a local variable before the loop",
          "the loop does not change them">>]>;

def Dependence : Obstacle<"Dependence", "not vectorized%(, %[possible %]dependence between data-refs %{Access} and %|: compilation time alias: %{Access}\n%)%{OtherAccess}",
    Accesses, "an iteration depends on memory that another iteration stores", [{
  Two accesses, one of them a store, reach one address a fixed number of iterations apart, as in
  a[i] = a[i-1] + x. Lanes that run side by side would change their order.}],
  [Remedy<"carry the value from one iteration to the next in a local variable, and move the other work to a loop of its own">]> {
  let Notes = [Note<"OtherAccess", "the other access is here">];
}

def NeedsAliasCheck : Obstacle<"NeedsAliasCheck", "would need a runtime alias check", [],
    "its arrays may overlap, and at -O2 GCC adds no run-time check for that", [{
  The cost model of -O2, very-cheap, takes only loops whose vector code replaces the scalar code
  entirely. A check for overlap needs the scalar loop as a fallback.}], [FullCostModel]>;

def TooManyAliasChecks : Obstacle<"TooManyAliasChecks",
    "number of versioning for alias run-time tests exceeds %{Limit} (--param vect-max-version-for-alias-checks)",
    [RemarkArg<"Limit", "u32">], "its arrays may overlap, and would need more than %{Limit} run-time checks",
  "Each array that is stored to must be checked against each other array.", [Restrict, IVDep]>;

def IndirectAlias : Obstacle<"IndirectAlias", "possible alias involving gather/scatter between %{Access} and %{OtherAccess}",
    Accesses, "an access through a loaded index may overlap a store", [{
  The addresses of a[index[i]] are not known before the loop, so no run-time check can show that
  they stay clear of the loop's other accesses.}], [Restrict]> {
  let Notes = [Note<"Access", "one access is here">, Note<"OtherAccess", "the other access is here">];
}

def UnanalyzedAccess : Obstacle<"UnanalyzedAccess",
    "not vectorized: %(data ref analysis failed%[:%]%|not suitable for %(gather load%|scatter store%|strided load%)%) %{Statement}",
    [Statement], "the address of this access does not advance by a fixed step", [{
  Its index is loaded or advances under a condition, or its base pointer is loaded again in each
  iteration because a store may change it.}],
  [Remedy<"copy base pointers that are fields or globals into local variables before the loop", "the loop does not change them">]>;

def MayAlias : Obstacle<"MayAlias",
    "versioning for alias required: %(can't determine dependence between%|bad dist vector for%) %{Access} and %{OtherAccess}",
    Accesses, "", "Two accesses may overlap, so a vector loop needs a run-time check.", [Restrict]> {
  let Weight = Info;
  let Headline = "this access may overlap another";
  let Preamble = "";
  let Notes = [Note<"OtherAccess", "the other access is here">];
}

}

def NeedsRemainder : Obstacle<"NeedsRemainder", "some scalar iterations would need to be peeled", [],
    "at -O2 GCC takes only loops whose count is known to be a multiple of the vector's length", [{
  The cost model of -O2, very-cheap, does not allow the scalar loop that finishes the iterations
  left over by the vector loop. Nothing else stood in the way.}], [FullCostModel]> {
  let Tags = ["loop", "vectorize", "cost-model"];
}

def CheapModelCost : Obstacle<"CheapModelCost",
    "one iteration of the vector loop would be more expensive than the equivalent number of iterations of the scalar loop", [],
    "at -O2 GCC takes only loops that gain from their first vector iteration on",
  "The cost model of -O2, very-cheap, does not let a long loop pay for a vector body's setup.", [FullCostModel]> {
  let Tags = ["loop", "vectorize", "cost-model"];
}

// An attempt words its own failure only if it is the last. These steps tell how far an earlier one came.
let Tags = ["loop", "vectorize", "step"] in {

def UnsupportedShuffle : Obstacle<"UnsupportedShuffle",
    "%(shuffle of 3 loads is not supported by target%|unsupported load permutation%|extract even/odd not supported by target"
    # "%|permutation op not supported by target.%|interleave op not supported by target.%|unsupported vect permute %{Lanes}%)",
    [RemarkArg<"Lanes", "string", "the order of the lanes">],
    "its elements are interleaved, and the target lacks the shuffle that would sort them into vectors", [{
  The loop reads or writes groups, such as the three bytes of a pixel. Plain x86-64 has no shuffle of
  bytes: that came with SSSE3.}],
  VectorFlags<"-march=native", NewerTarget.Assumes>.Remedies
  # [Remedy<"keep each field in an array of its own", "the layout is yours to change">]>;

def MissingOperation : Obstacle<"MissingOperation", "%(op%|shift op%|conversion%) not supported by target.", [],
    "the target has no vector form of one of its operations or conversions",
  "Plain x86-64 lacks shifts by varying amounts, and most operations on 64-bit lanes.", VectorFlags<"-march=native", NewerTarget.Assumes>.Remedies>;

def AttemptFailed : GCCRemark<"AttemptFailed", Analysis, "***** Analysis %[ %]failed with vector mode %{Mode}", [RemarkArg<"Mode", "string">],
  "One attempt ends. The first is with the widest vectors, and its reason is the one that matters."> {
  let Pass = "vect";
  let Scope = Region;
  let Family = "vectorize";
  let Tags = ["loop", "vectorize", "step", "noise"];
}

}

def NarrowVector : Obstacle<"NarrowVector", "not vectorized: unsupported data-type%[ %{Type}%]", [RemarkArg<"Type", "string">],
    "a vector of the size that was tried cannot hold two elements",
  "GCC says this of its last attempt, after those with larger vectors have failed for another reason."> {
  let Weight = Symptom;
  let Tags = ["loop", "vectorize", "vector-size"];
}

def ControlFlow : Obstacle<"ControlFlow", "not vectorized: %[unsupported %]control flow in loop.", [],
    "it has a branch that cannot be turned into a select", [{
  The body leaves the loop early, holds another loop, or has a store, a load or a call that happens
  only under a condition.}],
  [Given<"no-select", Given<"no-calls", Remedy<"compute both values and choose with ?:, so that each load and store happens in every iteration",
          "those loads and stores are valid in every iteration">>>]>;

def MultipleExits : Obstacle<"MultipleExits",
    "not vectorized: %(multiple exits%|abnormal loop exit edge%|complicated exit condition%|latch block not empty"
    # "%|could not determine main exit from loop with multiple exits%).", [],
    "it does not end on one plain test of its counter", "The loop has a break or a return, or tests something other than its counter.",
  [FindExitFirst]>;

// From GCC 14 on, a loop with a break may be vectorized: it tests all lanes first, and then stores.
let Versions = [14, 15, 16] in {

def EarlyExitHazard : Obstacle<"EarlyExitHazard",
    "%(can't safely apply code motion to dependencies %(of %{Statement} to vectorize the early exit.%|to vectorize the early exit. %{Statement}%)"
    # "%|early breaks not supported: overlapping loads and stores found before the break statement.%)", [Statement],
    "it can exit early, and a store before that exit may overlap a load, or an operation may trap", [{
  A vector loop runs the exit test for several iterations before any of their stores. That is safe
  only if the stores cannot change what the test reads.}], [Restrict, FindExitFirst]>;

def EarlyExitOverread : Obstacle<"EarlyExitOverread",
    "%(early break not supported: cannot peel for alignment%[.%]%{Detail}"
    # "%|loads with load permutations not supported for speculative early break loads for %{Statement}%)",
    [Statement, RemarkArg<"Detail", "string">],
    "it can exit early, and a vector load could read past the end of the array", [{
  Lanes beyond the exit are loaded before the exit is known. GCC allows that only for consecutive
  elements that it can align, or inside an array whose size it knows.}], [FindExitFirst]>;

def EarlyExitUnsupported : Obstacle<"EarlyExitUnsupported",
    "can't vectorize early exit because the target %(doesn't%|does not%) support %{Feature}", [RemarkArg<"Feature", "string">],
    "it can exit early, and the target cannot branch on a comparison of vectors",
  "On x86-64 the test of all lanes at once came with SSE4.1.", [NewerTarget]>;

}

def UncountedLoop : Obstacle<"UncountedLoop",
    "not vectorized: no loop iteration estimate on the uncounted loop and not trivially profitable.", [],
    "the number of iterations is not known, and few would not pay for vectors",
  "The loop ends on a test of its data. GCC could vectorize it, but has no reason to expect it to run long.",
  [Remedy<"build with -fprofile-generate, run, and build again with -fprofile-use">]> {
  let Versions = [16];
}

def AggregateAssignment : Obstacle<"AggregateAssignment", "not vectorized: more than one data ref in stmt: %{Statement}", [Statement],
    "it copies a whole struct or array", "One statement both loads and stores a block of memory, which has no vector form.",
  [Remedy<"copy only the fields that the loop needs, or refer to the element">]>;

def BitField : Obstacle<"BitField", "not vectorized: statement is %[an unsupported %]bitfield access %{Statement}", [Statement],
    "it accesses a bit-field", "A bit-field is no whole number of bytes, so it cannot be a lane.",
  [Remedy<"keep the field in an integer of its own", "a larger struct is acceptable">]>;

def Call : Obstacle<"Call", "%(statement clobbers memory:%|not vectorized: dr in a call%) %{Statement}", [Statement],
    "it makes this call, which may touch any memory", [{
  The loop calls a function that was not inlined, or has inline assembly. A math function counts,
  since it may set errno.}],
  [Remedy<"let the callee be inlined, or move the call out of the loop">]>;

def MayThrow : Obstacle<"MayThrow", "not vectorized: statement can throw an exception: %{Statement}", [Statement],
    "this may throw an exception", "An exception must leave the loop at exactly the iteration that throws it.",
  [Remedy<"declare the callee noexcept and let it be inlined", "it does not throw">]>;

def Volatile : Obstacle<"Volatile", "not vectorized: %(volatile type%|stmt has volatile operands%): %{Statement}", [Statement],
    "this access is volatile", "Volatile accesses must be done one at a time, in their order.",
  [Remedy<"work on a local copy, or drop volatile", "no other thread or device uses it meanwhile">]>;

def Recurrence : Obstacle<"Recurrence", "not vectorized: %(unsupported use in stmt.%|scalar dependence cycle.%|unhandled relevant PHI: %{Statement}%)", [Statement],
    "a value is carried from each iteration to the next, and is no counter or plain reduction", [{
  A variable depends on its own previous value in a way that the vectorizer does not know, as in
  x = x * a + b, or in a running total that is stored in each iteration.}],
  [Remedy<"move the work that does not depend on the carried value to a loop of its own">]>;

def MixedWidthReduction : Obstacle<"MixedWidthReduction",
    "multiple types in double reduction or condition reduction%[ or fold-left reduction%].", [],
    "it mixes types of different widths, and its reduction is ordered, conditional or nested", [{
  A narrower type in the loop, such as an int that is converted to double, makes each step take
  several vectors of the wider one. GCC cannot do that for a floating-point sum that must keep its
  order, for a value that is kept under a condition, or for a reduction over two nested loops.}],
  [Remedy<"if it is a floating-point sum or product, compile this file with -fassociative-math -fno-signed-zeros -fno-trapping-math -fvect-cost-model=dynamic",
          Associative.Assumes, Associative.Flags>]>;

def UnsupportedOperation : Obstacle<"UnsupportedOperation",
    "not vectorized: %(relevant stmt%|live stmt%|relevant phi%) not supported: %{Statement}", [Statement],
    "the target has no vector form of this operation", [{
  By default GCC compiles for the oldest processors of a family. On x86-64 that means SSE2, which
  has no gathers, few shuffles and no wide integer multiplication. None has integer division.}], [NewerTarget]> {
  let Weight = Verdict;
  let Notes = [Note<"Statement", "the operation is here">];
}

def AccessPattern : Obstacle<"AccessPattern", "not vectorized: complicated access pattern.", [],
    "its accesses are not consecutive, or store to one address in every iteration",
  "The loop steps through memory in a pattern that GCC cannot cover with vector loads and stores.",
  [Remedy<"make the innermost loop walk consecutive elements, and keep a running value in a local variable">]>;

def NotProfitable : Obstacle<"NotProfitable", "not vectorized: vectorization not profitable.", [],
    "the cost model expects no gain", "The shuffles and conversions that the vector loop needs outweigh what it saves.", [NewerTarget]> {
  let Weight = Verdict;
}

let Weight = Symptom in {

def FewIterations : Obstacle<"FewIterations",
    "not vectorized: %(estimated iteration count too small%|iteration count smaller than vectorization factor%).", [],
    "it is expected to run too few iterations", "GCC also says this of the remainder of a loop that it has vectorized.">;

def LoopNest : Obstacle<"LoopNest",
    "not vectorized: %(multiple nested loops.%|Bad inner loop.%|unsupported outerloop form.%|inner-loop count not invariant."
    # "%|loop nest containing two or more consecutive inner loops cannot be vectorized%)", [],
    "it holds other loops", "An outer loop is vectorized only when it holds one simple loop. Look at the inner loops.">;

def NoVectorType : Obstacle<"NoVectorType",
    "not vectorized: no vectype for stmt: %{Statement}%[ scalar_type: %{Type}%]", [Statement, RemarkArg<"Type", "string">],
    "a vector of the size that was tried cannot hold %[%{Type}%|this type%]", [{
  The value is a struct or a vector already. GCC also says this when it tries a vector that is too
  small for two elements, after a larger one has failed for another reason.}]> {
  let Tags = ["loop", "vectorize", "vector-size"];
}

}

// Straight-line vectorization.

let Pass = "slp", OtherPasses = ["vect"], Tags = ["vectorize", "slp"] in {

def BlockVectorized : GCCRemark<"BlockVectorized", Passed,
    "basic block %[part %]vectorized using %(%{VectorBytes} byte%|variable length%) vectors", [Bytes],
  "Like operations on adjacent elements were packed into vector instructions.">;

def BlockNotProfitable : GCCRemark<"BlockNotProfitable", Missed, "not vectorized: vectorization is not profitable.", [],
  "Operations could be packed into vectors, but filling and emptying those would cost more than it saves."> {
  let Weight = Info;
}

}

// Inlining. GCC follows each function's name with a slash and a number.

defvar CallArgs = [RemarkArg<"Callee", "function">, RemarkArg<"CalleeOrder", "u32">,
                RemarkArg<"Caller", "function">, RemarkArg<"CallerOrder", "u32">];

class Refusal<string name, string reason, list<RemarkArg> args, string headline, string explanation, list<Remedy> remedies = []>
    : GCCRemark<name, Missed, "  not inlinable: %{Caller}/%{CallerOrder} -> %{Callee}/%{CalleeOrder}, " # reason,
                !listconcat(CallArgs, args), explanation> {
  let Pass = "*inline";
  let Anchor = AnchorCall;
  let Family = "inline";
  let Weight = Cause;
  let Tags = ["inline"];
  let Headline = "%{Callee} is not inlined: " # headline;
  let Notes = [Note<"Callee", "%{Callee} is declared here">];
  let Remedies = remedies;
}

defvar AlwaysInline = Given<"own-callee", Remedy<"declare %{Callee} `inline __attribute__((always_inline))`", "larger code is acceptable", [], "always-inline">>;

def Inlined : GCCRemark<"Inlined", Passed,
    "%*[ %]%(Inlining%|Inlined%) %{Callee}/%{CalleeOrder} into %{Caller}/%{CallerOrder}"
    # "%(.%| (always_inline).%| which now has time %{Time} and size %{Size}, net change of %{Growth}%[ (cross module)%].%)",
    !listconcat(CallArgs, [RemarkArg<"Time", "f64">, RemarkArg<"Size", "i32">, RemarkArg<"Growth", "string">]),
  "The call was replaced by the callee's body."> {
  let Anchor = AnchorInlined;
  let Family = "inline";
  let Tags = ["inline"];
  let Headline = "%{Callee} is inlined";
}

def InlineLimit : Refusal<"InlineLimit", "--param %{Parameter} limit reached", [RemarkArg<"Parameter", "string">],
    "it would pass the limit %{Parameter}", [{
  The callee is larger than GCC inlines by itself, or the caller, its stack frame or the whole file
  has grown as much as is allowed. The keyword inline raises the limit for one function, from
  max-inline-insns-auto to max-inline-insns-single, and -O3 raises both.}],
  [AlwaysInline, RaiseInlineLimit, Given<"own-callee", Remedy<"move the rare paths of %{Callee} into a function of their own">>]>;

def NoDefinition : Refusal<"NoDefinition", "function body not available", [], "its body is not in this file",
  "GCC sees only a declaration. A function of a shared library can never be inlined.",
  [Given<"own-callee", Remedy<"define %{Callee} in a header, or compile and link with -flto", "%{Callee} is part of this program">>]> {
  let Weight = Symptom;
}

def NeverInline : Refusal<"NeverInline", "function not inlinable", [], "it is marked noinline, or uses alloca, setjmp or va_start",
  "The callee forbids inlining, or does something that needs a stack frame of its own.",
  [Given<"own-callee", Remedy<"remove the noinline attribute from %{Callee}, if it has one", "the reason for it no longer holds", [], "remove-noinline">>]> {
  let Weight = Verdict;
}

def Interposable : Refusal<"Interposable", "function body can be overwritten at link time", [],
    "another library may replace it", "Under -fPIC, an exported function may be replaced when the program is loaded.",
  [Remedy<"compile with -fno-semantic-interposition, or make %{Callee} static or hidden", "nothing replaces it at run time",
          ["-fno-semantic-interposition"]>]>;

def ColdCall : Refusal<"ColdCall", "call is unlikely and code size would grow", [], "GCC expects this call to be rare",
  "Without a profile GCC guesses. It takes all of main outside its loops to run once.",
  [AlwaysInline, RaiseInlineLimit, Remedy<"build with -fprofile-generate, run, and build again with -fprofile-use">]>;

def NotInlined : Refusal<"NotInlined", "%{Reason}", [RemarkArg<"Reason", "string">], "%{Reason}",
  "The call stays, for the reason that is given."> {
  let Fallback = true;
  let Weight = Verdict;
}

def NotInlinedEarly : GCCRemark<"NotInlinedEarly", Missed,
    "  will not early inline: %{Caller}/%{CallerOrder}->%{Callee}/%{CalleeOrder}, %{Reason}",
    !listconcat(CallArgs, [RemarkArg<"Reason", "string">]),
  "The first inliner takes only the smallest callees. The main one decides later."> {
  let Pass = "*inline";
  let Anchor = AnchorCall;
  let Family = "inline";
  let Decides = false;
  let Weight = Info;
  let Tags = ["inline", "noise"];
}

def RecursionNotInlined : GCCRemark<"RecursionNotInlined", Missed,
    "%*[ %]%(Not inlining: recursive call.%|not inlining recursively: %{Reason}%)", [RemarkArg<"Reason", "string">], [{
  A function calls itself. The first inliner leaves every such call alone, and the main one unfolds
  it only to a limited depth.}]> {
  let Pass = "*inline";
  let Anchor = AnchorCall;
  let Weight = Info;
  let Tags = ["inline"];
  let Headline = "this recursive call is not inlined%[: %{Reason}%]";
}

// Other loop transformations.

let Scope = Region, Tags = ["loop"] in {

def FullyUnrolled : GCCRemark<"FullyUnrolled", Passed,
    "%(loop with %{Iterations} iterations completely unrolled%[ (header execution count %{Count})%]%|loop turned into non-loop; it never loops%)",
    [RemarkArg<"Iterations", "u64">, RemarkArg<"Count", "i64">], [{
  The loop was replaced by copies of its body. It may be the remainder of a vectorized loop, which
  has the same location.}]> {
  let Tags = ["loop", "unroll"];
  let Headline = "a copy of the loop is fully unrolled";
}

def Unrolled : GCCRemark<"Unrolled", Passed, "loop unrolled %{Times} times%[ (header execution count %{Count})%]",
    [RemarkArg<"Times", "u32", "the copies beyond the first">, RemarkArg<"Count", "i64">],
  "The loop does several iterations between two tests of its counter."> {
  let Tags = ["loop", "unroll"];
}

def UnrolledAndJammed : GCCRemark<"UnrolledAndJammed", Passed, "applying unroll and jam with factor %{Factor}",
    [RemarkArg<"Factor", "u32">], "The outer loop was unrolled, and the copies of the inner loop fused into one."> {
  let Tags = ["loop", "unroll"];
}

def Unswitched : GCCRemark<"Unswitched", Passed, 
    "%(Unswitching loop on%|unswitching %[outer %]loop %{Loop} on '%(if%|switch%)' with%) condition: %{Statement}", [Statement, RemarkArg<"Loop", "u32">],
  "A test that does not change in the loop was moved before it, with a copy of the loop for each outcome."> {
  let Headline = "an invariant test is moved out of the loop";
}

def StrideVersioned : GCCRemark<"StrideVersioned", Passed, "versioned this loop for when certain strides are 1", [],
  "The loop exists twice, and the copy for consecutive elements can be vectorized.">;

def GuardHoisted : GCCRemark<"GuardHoisted", Passed, "Guard hoisted", [],
  "The test of whether an inner loop runs at all was moved before the outer one.">;

def Split : GCCRemark<"Split", Passed, "loop split%[ on semi-invariant condition at %{Branch} branch%]",
    [RemarkArg<"Branch", "bool">], "The loop was cut in two at the iteration where a test in it changes its outcome.">;

def Distributed : GCCRemark<"Distributed", Passed,
    "Loop%[ nest%] %{Loop} distributed: split to %{Loops} loops and %{Calls} library calls.",
    [RemarkArg<"Loop", "u32">, RemarkArg<"Loops", "u32">, RemarkArg<"Calls", "u32">],
  "The loop's statements became separate loops, or calls such as memset and memcpy.">;

def AssumedTripCount : GCCRemark<"AssumedTripCount", Missed,
    "missed loop optimization: niters analysis ends up with assumptions.", [], [{
  The number of iterations is known only if the counter does not wrap around or step over its
  bound, so the pass does without it. Loops that end on != or <=, with an unsigned counter or a
  pointer, are typical. It seldom costs much.}]> {
  let Weight = Info;
  let Headline = "the number of iterations is known only if the counter does not wrap around";
}

def Interchanged : GCCRemark<"Interchanged", Passed, "loops interchanged in loop nest", [],
  "Two nested loops changed places, so that the inner one walks memory in smaller steps.">;

}

def StoresSunk : GCCRemark<"StoresSunk", Passed, "sinking common stores %[with same value %]to %{Access}", [RemarkArg<"Access", "value">],
  "Each branch ended in a store to the same place, so one store after the branches does for all."> {
  let Pass = "sink";
  let Tags = ["memory"];
}

let Weight = Info, Tags = ["noise"], Anchor = AnchorNone in {

let Fallback = true in {

def VectorizerTrace : GCCRemark<"VectorizerTrace", Analysis, "%{Text}", [RemarkArg<"Text", "string">],
  "The vectorizers' account of their own steps, for those who work on GCC. It is most of a file, and decides nothing."> {
  let Pass = "vect";
  let OtherPasses = ["slp"];
}

def InlinerTrace : GCCRemark<"InlinerTrace", Analysis, "%{Text}", [RemarkArg<"Text", "string">],
  "The inliners' account of the calls that they look at. Each verdict has a record of its own."> {
  let Pass = "inline";
  let OtherPasses = ["einline"];
}

def VersioningTrace : GCCRemark<"VersioningTrace", Analysis, "%{Text}", [RemarkArg<"Text", "string">],
  "How GCC at -O3 searches a loop for strides that may be 1, for which it would make a copy of the loop."> {
  let Pass = "lversion";
}

def RangeTrace : GCCRemark<"RangeTrace", Analysis, "Adding assert for %{Text}", [RemarkArg<"Text", "string">],
  "What a test tells the analysis of value ranges about the code behind it. It decides nothing."> {
  let Pass = "evrp";
  let OtherPasses = ["vrp", "dom", "strlen"];
  let Versions = [11, 12];
}

}

def Abandoned : OptRemark<"gcc/Abandoned", Missed, ""> {
  let RemarkName = "opt_problem";
  let Explanation = "An analysis gave up here. GCC writes this record without its text.";
}

def VectorizerDetail : GCCRemark<"VectorizerDetail", Missed, "%{Text}", [RemarkArg<"Text", "string">],
  "One step of one attempt to vectorize. Most such steps decide nothing, and many occur in loops that are then vectorized."> {
  let Pass = "vect";
  let OtherPasses = ["slp"];
  let Fallback = true;
  let Tags = ["vectorize", "noise"];
}

}
