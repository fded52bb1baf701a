// Exits, calls and other operations that a vector loop cannot hold.

include "whyopt/Causes.td"

// Pasting with # takes the value of a variable only if it is local to a block such as this.
let Namespace = "whyopt" in {

defvar ConditionArg = Source<"Condition", "the test that leaves the loop">;
defvar CallArg = Source<"Call", "the call">;
defvar CalleeArg = Source<"Callee", "the function, at its definition if that is in sight">;
defvar NoErrno = "the program does not read errno after a math function";
defvar VectorLibrary = InClang<Remedy<"use glibc's vector math library, with -fno-math-errno -fveclib=libmvec",
  NoErrno # ", and errors of up to 4 units in the last place are acceptable", ["-fno-math-errno", "-fveclib=libmvec"]>>;

let Tags = ["loop", "vectorize", "control-flow"] in {

def EarlyExit : Obstacle<"EarlyExit",
    "the loop has an early exit at `%{Condition}`%[, which depends on %{Basis}%]%[; it leads to `%{Handler}`%]",
    [ConditionArg, RemarkArg<"Basis", "string", "`the data`, unless the exit can be counted">,
     Source<"Handler", "the function that is called on the way out and does not return">], [{
  A vector loop works on several iterations before it knows whether the first of them leaves. It may
  not store for the others, nor read memory that may not be there.}]> {
  let Remedies = [
    InC<RemedyIf<"Handler", "assert", "compile with -DNDEBUG", "the assertions hold, and have no side effects", ["-DNDEBUG"]>>,
    Given<"counted-index", If<"Handler", "bounds_check", RustReslice>>,
    RemedyIf<"Handler", "", "check the condition before the loop, or gather it into a flag and test that afterwards",
             "the iterations after a failure do no harm">,
    Given<"own-function", Remedy<"test a block of elements at a time with no branch, and leave only between blocks",
           "reading to the end of a block stays inside the array">>];
}

def UnknownTripCount : Obstacle<"UnknownTripCount",
    "the number of iterations is not known when the loop starts, because the exit test `%{Condition}` %{Why}",
    [ConditionArg, RemarkArg<"Why", "string">], [{
  The vectorizer divides the iterations into full vectors and a remainder, so it must be able to count
  them beforehand.}]> {
  let Remedies = [
    InC<RemedyIf<"Why", "data", "find the length first, as with strlen or memchr, then run a counted loop", "the loop does not change where the data ends">>,
    RemedyIf<"Why", "floating", "count with an integer, and compute the floating-point value from it", "the count can be computed exactly">,
    RemedyIf<"Why", "wrap", "give the counter the type of its bound, test it with < and step it by a constant", "the counter is not meant to wrap around">];
}

def Switch : Obstacle<"Switch", "the loop branches %{Ways} ways on `%{Condition}`, as a switch",
    [RemarkArg<"Ways", "u32">, Source<"Condition", "the value that is tested">], [{
  LLVM 19 vectorizes no loop with a switch, even one that it made itself from a chain of tests. Later
  versions run every arm for every element, which seldom pays.}]> {
  let Remedies = [Remedy<"replace the cases by a table or by arithmetic, or group the elements by case and give each its own loop">];
}

}

let Tags = ["loop", "vectorize", "call"] in {

def BlockingCall : Obstacle<"BlockingCall", "the loop calls `%{Callee}`, which is not inlined: %{Reason}",
    [CalleeArg, RemarkArg<"Reason", "string">], [{
  A call works on one element at a time. The vectorizer needs its body in the loop, or a vector
  version of the function.}]> {
  let Notes = [Note<"Callee", "`%{Callee}` is defined here">];
  let Remedies = [
    InC<RemedyIf<"Reason", "another file", "build with -flto, or move `%{Callee}` to a header", "its source is part of the build", ["-flto"]>>,
    If<"Reason", "another file", RustInline>,
    Given<"own-callee", If<"Reason", "another file", RustLinkTime>>,
    Given<"own-callee", InC<RemedyIf<"Reason", "inliner", "mark `%{Callee}` always_inline", "larger code is acceptable", [], "always-inline">>>,
    If<"Reason", "inliner", RustInlineAlways>,
    If<"Reason", "inliner", RaiseInlineLimit>,
    Given<"own-callee", InC<RemedyIf<"Reason", "noinline", "remove noinline from `%{Callee}`", "the reason for it no longer holds", [], "remove-noinline">>>,
    If<"Reason", "noinline", RustAllowInlining>,
    InC<RemedyIf<"Reason", "weak", "give `%{Callee}` a definition that is not weak", "no other definition is meant to replace it">>,
    RemedyIf<"Reason", "library", "move the call to a loop of its own", "the rest of the loop does not depend on its effects">];
}

def Append : Obstacle<"Append", "`%{Call}` tests the container's capacity and moves its end in every iteration", [CallArg], [{
  Any iteration may have to move the container to a larger block, even after `reserve`. So its end is
  kept in memory, and the place of the next element is not known beforehand.}]> {
  let Remedies = FillAtOnce;
}

def IndirectCall : Obstacle<"IndirectCall", "`%{Call}` is an indirect or virtual call, so its target cannot be inlined", [CallArg], [{
  The function is chosen at run time, through a pointer, a virtual table or a std::function.}]> {
  let Remedies = [InC<Remedy<"choose the function outside the loop: make it a template argument, mark the class final, or move the loop into the function",
                         "the target is the same for many elements">>,
    InRust<Remedy<"take `impl Trait` or an enum in place of `dyn`, or move the loop into the trait's method", "the types are known where it is called">>];
}

def MathErrno : Obstacle<"MathErrno", "the call to `%{Callee}` may set errno", [CalleeArg], [{
  The processor has a vector instruction for this function, but C wants errno set for a bad argument,
  so the library call stays.}]> {
  let Tags = ["loop", "vectorize", "call", "float", "math"];
  let Remedies = [InC<Remedy<"compile with -fno-math-errno", NoErrno, ["-fno-math-errno"]>>];
}

def ScalarMath : Obstacle<"ScalarMath", "the call to `%{Callee}` has no vector version%[, and may set %{State}%]",
    [CalleeArg, RemarkArg<"State", "string", "errno, unless the compiler may ignore it">], [{
  No instruction computes this function. The vectorizer can call a vector math library if it is told of
  one, and if errno need not be set.}]> {
  let Tags = ["loop", "vectorize", "call", "float", "math"];
  let Remedies = [VectorLibrary];
}

def ScalarCall : LoopCost<"ScalarCall", "the loop is vectorized, but still calls `%{Callee}` once for each element", [CalleeArg], [{
  With no vector version of the function, each vector is taken apart, passed to the library a lane at
  a time, and put together again.}]> {
  let Tags = ["loop", "vectorize", "call", "float", "math"];
  let Remedies = [VectorLibrary];
}

def MissingInstruction : LoopCost<"MissingInstruction",
    "`%{Callee}` is a library call for each element, because the target lacks %{Feature}",
    [CalleeArg, RemarkArg<"Feature", "string", "the x86 extension that has the instruction">], [{
  Plain x86-64 has no instruction for rounding or for fused multiply-add. Nearly every processor in use
  has both.}]> {
  let Tags = ["loop", "vectorize", "call", "float", "target", "math"];
  let Remedies = [InC<Remedy<"compile with -m%{Feature}", "the program runs only on processors with %{Feature}", ["-m%{Feature}"]>>];
}

def ComplexArithmetic : Obstacle<"ComplexArithmetic", "`%{Operation}` calls `%{Callee}` to handle infinities and NaNs in complex arithmetic",
    [Source<"Operation", "the product or quotient">, CalleeArg], [{
  C wants a complex product or quotient with an infinite operand to be infinite, where the plain
  formula gives NaN. The compiler calls a helper for that.}]> {
  let Tags = ["loop", "vectorize", "call", "float", "math"];
  let Remedies = [InC<Remedy<"compile with -fcx-limited-range", "no operand is infinite or NaN, or so large that its square overflows", ["-fcx-limited-range"]>>];
}

}

let Tags = ["loop", "vectorize"] in {

def OrderedAccess : Obstacle<"OrderedAccess", "`%{Access}` is %{Order}, so it must be done once for each iteration, in order",
    [Source<"Access", "the access">, RemarkArg<"Order", "string", "volatile or atomic">], [{
  Volatile and atomic accesses may not be merged, widened or kept in a register.}]> {
  let Tags = ["loop", "vectorize", "memory"];
  let Remedies = [RemedyIf<"Order", "volatile", "work on a plain local variable, and access `%{Access}` once outside the loop",
                         "no other thread or device needs to see each access">];
}

def InlineAssembly : Obstacle<"InlineAssembly", "the loop has inline assembly", [],
  "The compiler cannot widen instructions that it does not understand, even if there are none."> {
  let Remedies = [InC<Remedy<"write it in C or with a builtin, or move it out of the loop">>];
}

def UnsupportedType : Obstacle<"UnsupportedType", "`%{Operation}` works on %{Type}, which no vector register holds",
    [Source<"Operation", "the first operation on the type">, RemarkArg<"Type", "string">],
  "Vector lanes have at most 64 bits. Wider types use the x87 unit, pairs of registers or library calls."> {
  let Remedies = [InC<Remedy<"use double or a 64-bit integer", "that precision is enough">>];
}

}

}
