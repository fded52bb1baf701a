// What forbids vectorizing a loop. Each remark has the location of the instruction at fault, if
// there is one, and is tied to the loop.

include "whyopt/Remedies.td"

class Blocker<string name, string message, string headline, string explanation, list<Remedy> remedies = []>
    : LLVMRemark<name, Analysis, "loop not vectorized: " # message, [], explanation> {
  let Pass = "loop-vectorize";
  let OtherPasses = [""];
  let Scope = Region;
  let Family = "vectorize";
  let Weight = Cause;
  let Tags = ["loop", "vectorize"];
  let Headline = "not vectorized: " # headline;
  let Preamble = "not vectorized: ";
  let Remedies = remedies;
}

defvar AssumeSafety = Given<"disjoint", InClang<Remedy<"put `#pragma clang loop vectorize(assume_safety)` before the loop",
  "no iteration touches memory that another writes, or that it has itself written through another pointer", [], "loop-pragma:vectorize(assume_safety)">>>;
defvar Restrict = InC<Remedy<"declare the pointer parameters `restrict`", "the arrays do not overlap", [], "restrict">>;
defvar Accumulate = Remedy<"keep the value in a local variable, and store it once after the loop",
  "nothing else reads or writes that address during the loop">;
defvar SplitSearch = Given<"own-function", Remedy<"find the last index in a loop of its own, then do the work in a counted loop",
  "the work does not change the outcome of the exit test">>;
defvar Blocks = Given<"own-function", Remedy<"test a fixed block of elements with no branch, combining the results with |, and leave only between blocks",
  "reading to the end of a block stays inside the array">>;

// Memory.
let Tags = ["loop", "vectorize", "alias", "memory"] in {

def UnsafeDep : Blocker<"UnsafeDep",
    "unsafe dependent memory operations in loop.%[ Use #pragma clang loop distribute(enable) to allow loop distribution "
    # "to attempt to isolate the offending operations into a separate loop%]"
    # "%[\n%{Dependence}.%[ Memory location is the same as accessed at %{Location}%]%]",
    "this access may depend on one in another iteration%[ (%{Dependence})%]", [{
  Two accesses, one of them a store, may touch one address in different iterations, and a vector
  loop would change their order. Backward: an iteration uses what an earlier one stored, as in
  a[i] = a[i-1] + x. Unknown: the distance between them cannot be worked out. Indirect: an address
  comes from another load, as in a[index[i]]. Where store-to-load forwarding is named, the vector
  loop would be correct but would stall.}], [
  InClang<RemedyIf<"Dependence", "Backward", "split the loop, so that the statements outside the dependence are vectorized: `#pragma clang loop distribute(enable)`",
           "the loop has work that is no part of the dependence", [], "loop-pragma:distribute(enable)">>,
  InClang<RemedyIf<"Dependence", "Unknown", AssumeSafety.Message, AssumeSafety.Assumes, [], AssumeSafety.Action>>,
  InClang<RemedyIf<"Dependence", "indirect", AssumeSafety.Message, "no index occurs twice", [], AssumeSafety.Action>>]> {
  let Args = [RemarkArg<"Dependence", "string", "the class of dependence">, RemarkArg<"Location", "string", "the other access">];
  let Notes = [Note<"Location", "the other access is here">];
}

def CantIdentifyArrayBounds : Blocker<"CantIdentifyArrayBounds", "cannot identify array bounds",
    "the addresses that this access covers are not known before the loop, so overlap cannot be checked", [{
  The loop's accesses may overlap, and a run-time check needs the first and last address of each.
  This one does not advance by a fixed step: its index is loaded or advances under a condition, or
  its base pointer is itself loaded again in each iteration.}],
  [Restrict, Remedy<"copy base pointers that are fields or globals into local variables before the loop",
                    "the loop does not change them", [], "hoist-load">]>;

def CantCheckMemDepsAtRunTime : Blocker<"CantCheckMemDepsAtRunTime", "cannot check memory dependencies at runtime",
    "two accesses to one array may overlap, and that cannot be checked at run time", [{
  The distance between two accesses to one object is not a constant, and the range of one of them
  cannot be computed before the loop either.}], [AssumeSafety]>;

def CantVectorizeStoreToLoopInvariantAddress : Blocker<"CantVectorizeStoreToLoopInvariantAddress",
    "write %[of conditional recurring variant value %]to a loop invariant address could not be vectorized",
    "every iteration stores to the same address", [{
  The loop updates one place in memory, as in *sum += a[i]. It could not be kept in a register,
  because the store is conditional or another access in the loop may reach the same place.}], [Accumulate, Restrict]>;

}

def NonSimpleLoad : Blocker<"NonSimpleLoad", "read with atomic ordering or volatile read",
    "this load is volatile or atomic", "Volatile and atomic loads must be done one at a time, in their order.",
  [InC<Remedy<"if it is volatile and not atomic, read it once into a local variable before the loop", "no other thread or device changes it meanwhile">>]>;

def NonSimpleStore : Blocker<"NonSimpleStore", "write with atomic ordering or volatile write",
    "this store is volatile or atomic", "Volatile and atomic stores must be done one at a time, in their order.", [Accumulate]>;

def CantVectorizeStore : Blocker<"CantVectorizeStore", "%(s%|S%)tore instruction cannot be vectorized",
    "the type that is stored here cannot be an element of a vector",
  "The stored value is an aggregate, or is a vector already because of intrinsics or a vector type."> {
  let Weight = Symptom;
}

def CantVectorizeNontemporalStore : Blocker<"CantVectorizeNontemporalStore", "nontemporal store instruction cannot be vectorized",
    "the target has no vector form of this non-temporal store", "Non-temporal vector stores must be aligned to the vector's size.",
  [Remedy<"use an ordinary store, or write the aligned vector stores with intrinsics">]>;

def CantVectorizeNontemporalLoad : Blocker<"CantVectorizeNontemporalLoad", "nontemporal load instruction cannot be vectorized",
    "the target has no vector form of this non-temporal load", "Non-temporal vector loads must be aligned to the vector's size.",
  [Remedy<"use an ordinary load, or write the aligned vector loads with intrinsics">]>;

def TooManySCEVRunTimeChecks : Blocker<"TooManySCEVRunTimeChecks", "Too many SCEV assumptions need to be made and checked at runtime",
    "too many of its indices may wrap around, or have an unknown stride", [{
  Each index that is narrower than a pointer and may wrap, and each stride that is a variable, takes
  a run-time check. This loop needs more than 16.}], [InC<Remedy<"use size_t or ptrdiff_t for the counter and the indices", "no index relies on wrapping">>]>;

def CantInsertRuntimeCheckWithConvergent : Blocker<"CantInsertRuntimeCheckWithConvergent",
    "cannot add control dependency to convergent operation", "it needs overlap checks, but has a convergent operation",
  "All threads of a GPU group must reach a barrier together, so it cannot be put under a run-time check.", [Restrict]>;

// Calls and operations.

def CantVectorizeLibcall : Blocker<"CantVectorizeLibcall", "call instruction cannot be vectorized", "it makes this call", [{
  The loop calls a function that was not inlined and has no vector variant. The inliner's remark at
  the same place says why it is still a call.}],
  [Remedy<"let the callee be inlined, or move the call out of the loop">]>;

def CantVectorizeMathCall : Blocker<"CantVectorizeLibcall/Math",
    "library call cannot be vectorized. Try compiling with -fno-math-errno, -ffast-math, or similar flags",
    "this math function may set errno", [{
  A math function that may set errno has a side effect, and must be called once for each element.
  Without that, sqrt becomes a vector instruction; sin, exp and the like also need a vector math
  library, named with -fveclib.}],
  [InC<Remedy<"compile with -fno-math-errno", "the program does not read errno after math functions", ["-fno-math-errno"]>>]>;

def CantVectorizeIntrinsic : Blocker<"CantVectorizeIntrinsic", "intrinsic instruction cannot be vectorized",
    "an operand of this built-in must be the same in all lanes",
  "The vector form of this intrinsic takes one operand as a scalar, such as the exponent of powi, and here it varies.">;

def CantVectorizeInstruction : Blocker<"CantVectorizeInstruction", "instruction cannot be vectorized",
    "this instruction touches memory in a way that cannot be analyzed", [{
  The dependence analysis follows only plain loads and stores. This is something else that reads or
  writes memory: a call, a memcpy for a struct assignment, an atomic update or inline assembly.}]> {
  let Weight = Symptom;
}

def CantVectorizeInstructionReturnType : Blocker<"CantVectorizeInstructionReturnType", "instruction return type cannot be vectorized",
    "the type of this result cannot be an element of a vector", [{
  The result is a vector already, or a struct, as from an overflow check or a call that returns a
  pair. A loop that is written with SIMD intrinsics gets this remark, and needs nothing.}]> {
  let Weight = Symptom;
}

// Values that are carried between iterations.

def NonReductionValueUsedOutsideLoop : Blocker<"NonReductionValueUsedOutsideLoop",
    "value that could not be identified as reduction is used outside the loop",
    "a value is carried from each iteration to the next, and is no counter or plain reduction", [{
  A variable depends on its own previous value in a way that the vectorizer does not know. Whatever
  the message says, it need not be used after the loop. Typical are a recurrence such as
  x = x * a + b, a running total that is stored in each iteration, an index that advances under a
  condition, a pointer chase, and a floating-point minimum or maximum that must heed NaNs.}]>;

def ValueUsedOutsideLoop : Blocker<"ValueUsedOutsideLoop", "%(v%|V%)alue cannot be used outside the loop",
    "this value is used after the loop, but is known only under run-time checks",
  "The value's formula holds only if an index does not wrap. That is checked for the vector loop, not for the code after it.",
  [InC<Remedy<"use size_t or ptrdiff_t for the counter", "it does not rely on wrapping">>]>;

def NoInductionVariable : Blocker<"NoInductionVariable", "loop induction variable could not be identified",
    "no variable advances by a fixed step", [{
  The vectorizer needs a counter or pointer that moves by the same amount in each iteration. A loop
  that follows a list, or consumes input of varying length, has none.}]>;

def NoIntegerInductionVariable : Blocker<"NoIntegerInductionVariable", "integer loop induction variable could not be identified",
    "its only counter is a floating-point number", "A floating-point counter rounds as it goes, so gives no exact trip count.",
  [Remedy<"count with an integer, and compute the floating-point value from it", "values that are rounded differently are acceptable">]>;

// Control flow.

def CantComputeNumberOfIterations : Blocker<"CantComputeNumberOfIterations", "could not determine number of loop iterations",
    "the number of iterations is not known when the loop starts", [{
  Either the loop ends on something that it computes, such as a terminator or a break, or its bound
  is in memory that the loop may write, such as a field that is read again after each store through
  a char pointer. In the second case a remark on the bound's load says that it was not hoisted.}],
  [Remedy<"if the bound is a field or a global, copy it into a local variable before the loop",
          "the loop does not change it", [], "hoist-load">]>;

def UnsupportedUncountableLoop : Blocker<"UnsupportedUncountableLoop", "Cannot vectorize uncountable loop",
    "the number of iterations is not known when the loop starts", [{
  The loop's one exit depends on a value that it loads or computes: a terminator, or a bound in
  memory that the loop may write.}], CantComputeNumberOfIterations.Remedies> {
  let Versions = [20, 21, 22];
}

def CFGNotUnderstood : Blocker<"CFGNotUnderstood", "loop control flow is not understood by %(vectorizer%|analyzer%)",
    "it is not a simple loop with one way back to its start", [{
  The loop has several back edges or ends in something other than a branch, as gotos and state
  machines give, or it carries a struct or a vector from one iteration to the next.}]>;

def NoCFGForSelect : Blocker<"NoCFGForSelect", "%(c%|C%)ontrol flow cannot be substituted for a select",
    "code under this condition cannot be run for all lanes and masked", [{
  A vector loop runs both sides of each branch and masks the results. One side here has something
  that cannot be masked: a call with side effects, an operation that may throw, or a volatile access.}],
  [Remedy<"move the rare case, such as a log message or an assertion, out of the loop: set a flag, and act on it afterwards",
          "it need not happen at once">]>;

defvar NoSwitch = Remedy<"move the switch outside the loop, or replace it with a table or with conditional expressions">;

def LoopContainsSwitch : Blocker<"LoopContainsSwitch", "loop contains a switch statement", "it has a switch", [{
  LLVM 19 masks only two-way branches. It says this of any other way to end a block: a switch, a
  chain of comparisons that it made into one, and also a call that may throw.}], [NoSwitch]> {
  let Versions = [18, 19];
}

def IfConversionDisabled : Blocker<"IfConversionDisabled", "%(i%|I%)f-conversion is disabled", "it has a branch, and if-conversion is off",
  "-mllvm -enable-if-conversion=false forbids turning the loop's branches into masks.">;

def NotInnerMostLoop : Blocker<"NotInnerMostLoop", "loop is not the innermost loop", "it has a loop inside it",
  "Dependences are analyzed only for innermost loops.", [InClang<Remedy<"move the pragma to the innermost loop">>]>;

def UnsupportedOuterLoop : Blocker<"UnsupportedOuterLoop", "%(u%|U%)nsupported outer loop", "this outer loop is not of a supported shape",
  "The experimental outer-loop vectorizer needs inner loops that run the same number of times in all lanes.">;

def UnsupportedPhi : Blocker<"UnsupportedPhi", "Unsupported outer loop Phi(s)", "this outer loop carries a value that is no integer counter",
  "The experimental outer-loop vectorizer knows no reductions or recurrences.">;

let Versions = [22] in {

def LoopContainsUnsupportedSwitch : Blocker<"LoopContainsUnsupportedSwitch", "Loop contains an unsupported switch",
    "this switch can leave the loop", [{
  A switch is masked only if all of its cases stay in the loop. Several comparisons of one value
  that end the loop, such as c == 0 || c == ',', are made into such a switch too.}], [SplitSearch]> {
  let Versions = [20, 21, 22];
}

def LoopContainsUnsupportedTerminator : Blocker<"LoopContainsUnsupportedTerminator", "Loop contains an unsupported terminator",
    "this call may throw, or this is a computed goto",
  "A block ends in something that cannot be masked, nearly always a call that may throw while a destructor is pending.",
  [Remedy<"move the call out of the loop, as by reserving a container's space before it">]> {
  let Versions = [20, 21, 22];
}

// Loops that can end early on a value that they load.

def TooManyUncountableEarlyExits : Blocker<"TooManyUncountableEarlyExits", "Cannot vectorize early exit loop with more than one early exit",
    "it has several exits that depend on its data",
  "One data-dependent exit can be vectorized, but not two. Bounds checks and assertions count as exits.",
  [Remedy<"check the bounds once before the loop, or join the exit conditions with | into one", "each condition is safe to evaluate when another holds">]> {
  let Versions = [20, 21, 22];
}

def WritesInEarlyExitLoop : Blocker<"WritesInEarlyExitLoop", "Cannot vectorize early exit loop with %[complex %]writes to memory",
    "it both writes to memory and can exit early",
  "The lanes after the one that exits would already have done their stores or calls.", [SplitSearch]> {
  let Versions = [20, 21, 22];
}

def NonReadOnlyEarlyExitLoop : Blocker<"NonReadOnlyEarlyExitLoop", "Cannot vectorize non-read-only early exit loop",
    "it can exit early, and does more than read memory",
  "The lanes after the one that exits would run something that may write or throw.", [SplitSearch]>;

def RecurrencesInEarlyExitLoop : Blocker<"RecurrencesInEarlyExitLoop", "Cannot vectorize early exit loop with reductions or recurrences",
    "it both accumulates a value and can exit early",
  "The lanes after the one that exits would already be in the sum, and the vectorizer cannot take them out.", [SplitSearch]> {
  let Versions = [20, 21, 22];
}

def UnsafeOperationsEarlyExitLoop : Blocker<"UnsafeOperationsEarlyExitLoop",
    "Early exit loop contains operations that cannot be speculatively executed", "it can exit early, and has an operation that may trap",
  "The lanes after the one that exits would run a division or a call that the scalar loop never reaches.", [SplitSearch]> {
  let Versions = [20, 21, 22];
}

def PotentiallyFaultingLoadsNotSupported : Blocker<"PotentiallyFaultingLoadsNotSupported",
    "Auto-vectorization of loops with potentially faulting load is not supported", "it can exit early, and reading past the exit might fault", [{
  A vector load reads elements beyond the one that ends the search. That is allowed only when the
  whole array is known to be readable, as one of fixed size is and a pointer parameter is not.}],
  [InC<Remedy<"call memchr or strlen, if the loop looks for one byte">>, Blocks]>;

def PotentiallyFaultingEarlyExitLoop : Blocker<"PotentiallyFaultingEarlyExitLoop", "Cannot vectorize potentially faulting early exit loop",
    "it can exit early, and reading past the exit might fault",
  "The load that decides the exit would be done for later iterations too, and those addresses are not known to be readable.", [SplitSearch]> {
  let Versions = [20, 21, 22];
}

def EarlyExitLoopWithStridedFaultOnlyFirstLoad : Blocker<"EarlyExitLoopWithStridedFaultOnlyFirstLoad",
    "Cannot vectorize early exit loop with strided fault-only-first load", "it can exit early, and a load that is not consecutive might fault past the exit",
  "Loads beyond the exit can be made safe only if they read adjacent elements in rising order.", [Blocks]>;

def UnknownLatchExitCountEarlyExitLoop : Blocker<"UnknownLatchExitCountEarlyExitLoop", "Cannot vectorize early exit loop",
    "it can exit early, and has no known upper bound on its iterations",
  "Besides its early exit, the loop needs a counted one as its last test.", CantComputeNumberOfIterations.Remedies>;

def EarlyExitNotLatchPredecessor : Blocker<"EarlyExitNotLatchPredecessor", "Cannot vectorize early exit loop",
    "an exit that depends on its data is not directly before the counted one", [{
  An early exit is vectorized only when its block leads straight to the loop's last test. Here more
  branches follow it, or the last test itself depends on the data.}], [SplitSearch]> {
  let Versions = [20, 21, 22];
}

def EarlyExitTooManySuccessors : Blocker<"EarlyExitTooManySuccessors", "Incorrect number of successors from early exiting block",
    "it exits early through a switch",
  "An early exit must be a two-way branch. Several comparisons of one value are made into a switch.", [Blocks]> {
  let Versions = [20, 21, 22];
}

def NoLatchEarlyExit : Blocker<"NoLatchEarlyExit", "Cannot vectorize early exit loop", "it can exit early, and has several ways back to its start",
  "The loop has no single last block in which to test the lanes for an exit.">;

def NoConditionLoadForEarlyExitLoop : Blocker<"NoConditionLoadForEarlyExitLoop", "Early exit loop with store but no supported condition load",
    "it both writes to memory and can exit early",
  "A loop with stores may exit early only on one loaded element compared with a value that does not change.", [SplitSearch]>;

def EarlyExitLoadInvariantAddress : Blocker<"EarlyExitLoadInvariantAddress",
    "Uncountable exit condition depends on load with an address that is not an add recurrence in the loop",
    "its exit depends on a load that does not step through an array",
  "The exit tests a flag or an indexed element, whose value for later iterations cannot be loaded ahead of the stores.",
  CantComputeNumberOfIterations.Remedies>;

def ConditionalUncountableExitLoad : Blocker<"ConditionalUncountableExitLoad", "Load for uncountable exit not guaranteed to execute",
    "the load that decides its early exit is conditional",
  "The load has to be moved ahead of the loop's stores, which is safe only if every iteration does it.", [SplitSearch]>;

def CantVectorizeAliasWithCriticalUncountableExitLoad : Blocker<"CantVectorizeAliasWithCriticalUncountableExitLoad",
    "Cannot determine whether critical uncountable exit load address does not alias with a memory write",
    "one of its stores may change the value that decides its early exit",
  "The exit's load has to be moved ahead of the loop's stores, and one of them may write to the same array.", [SplitSearch]>;

def CantVectorizeUnsafeDependencyForEELoopWithSideEffects : Blocker<"CantVectorizeUnsafeDependencyForEELoopWithSideEffects",
    "Cannot vectorize unsafe dependencies in uncountable exit loop with side effects",
    "it can exit early, and its accesses may depend on each other",
  "Run-time overlap checks need to know how far the loop goes, which an early exit hides.", [SplitSearch]>;

def UncountableEarlyExitLoopsDisabled : Blocker<"UncountableEarlyExitLoopsDisabled",
    "Auto-vectorization of loops with uncountable early exit is not enabled", "it can exit early, and vectorizing such loops is off",
  "The loop qualifies, but -mllvm -enable-early-exit-vectorization=false is given."> {
  let Versions = [20, 21, 22];
}

def UncountableEarlyExitUnsupported : Blocker<"UncountableEarlyExitUnsupported",
    "Auto-vectorization of early exit loops requiring a scalar epilogue is unsupported", "it can exit early, and would need a scalar last iteration",
  "Strided accesses with gaps, or a second counted exit, need a scalar epilogue, which an early-exit loop cannot have.", [Blocks]> {
  let Versions = [21, 22];
}

}
