// Why a loop is scalar, where the records say too little, as GCC's often do, and its code tells the rest.

include "whyopt/Remedies.td"

class FromCode<string name, string message, list<RemarkArg> args, list<string> tags, string explanation, list<Remedy> remedies>
    : OptRemark<"whyopt/FromCode/" # name, Missed, "not vectorized: " # message # " (read from the machine code)", args> {
  let Pass = "whyopt-report";
  let Layer = Machine;
  let Scope = Region;
  let Family = "vectorize";
  let Decides = false;
  let Weight = Cause;
  let Tags = ["loop", "vectorize"] # tags;
  let Preamble = "not vectorized: ";
  let Explanation = explanation;
  let Remedies = remedies;
}

def CodeOverlap : FromCode<"Overlap", "%(the store to `%{Store}`%|a store%) may overlap what the loop reads, and at -O2 GCC adds no run-time check for that",
    [RemarkArg<"Store", "value">], ["memory"], [{
  GCC's first attempt, with the widest vectors, needs a check for overlap. The cost model of -O2,
  very-cheap, allows none, and before GCC 15 no scalar remainder either, so that `restrict` alone is not enough.}],
  [FullCostModel]> {
  let Template = "not vectorized: %(the store to `%{Store}`%|a store%) may overlap what the loop reads, and at -O2 GCC adds no run-time check for that";
}

def CodeEarlyExit : FromCode<"EarlyExit", "the loop ends on a test of the data that it reads%[, `%{Condition}`%]", [RemarkArg<"Condition", "value">], ["control-flow"],
  "The number of iterations is not known when the loop starts, and a vector would read elements beyond the last.",
  [Given<"own-function", Remedy<"use memchr, strlen or their like, or test a block of elements at a time with no branch, and leave only between blocks",
          "reading to the end of a block stays inside the array">>]>;

def CodeFailingExit : FromCode<"FailingExit", "a check in the loop can leave it, for %{Callee}", [RemarkArg<"Callee", "function">], ["control-flow"],
  "An assertion or a range check is a second way out of the loop.",
  [Remedy<"check the condition before the loop, or gather it into a flag and test that afterwards", "the iterations after a failure do no harm">]>;

def CodeVectorizerOff : FromCode<"VectorizerOff", "GCC's vectorizer is off under this file's flags", [], [], [{
  Before version 12, GCC runs its vectorizer only at -O3, and so says nothing of the loop.}],
  [Remedy<"compile with -ftree-loop-vectorize, as -O3 does", "no iteration depends on another", ["-ftree-loop-vectorize"]>]> {
  let Template = "not vectorized: GCC's vectorizer is off under this file's flags";
}

def CodeReloadedBound : FromCode<"ReloadedBound", "the loop's bound is loaded again in each iteration, since %(the store to `%{Store}`%|a store%) may change it",
    [RemarkArg<"Store", "value">], ["memory"],
  "A store through a char pointer may change anything, and one of the bound's own type may change the bound.",
  [Given<"full-model", Remedy<"copy the bound and the arrays' addresses into local variables before the loop", "the loop does not change them">>,
   Given<"cheap-model", Remedy<"copy the bound and the arrays' addresses into local variables before the loop, and compile with -fvect-cost-model=dynamic",
                               "the loop does not change them">>]>;

def CodeErrno : FromCode<"MathErrno", "%{Callee} may set errno, so the loop keeps a branch to the library's function", [RemarkArg<"Callee", "function">],
    ["call", "float", "math"],
  "The processor has a vector instruction for it, but C wants errno set for a bad argument.",
  VectorFlags<"-fno-math-errno", "the program does not read errno after a math function">.Remedies>;

def CodeTrappingMath : FromCode<"TrappingMath", "floating-point arithmetic is done only under a condition, and may trap, so GCC will not do it in every lane",
    [], ["control-flow", "float"], [{
  GCC moves an operation into the branch that uses its result, even where the source has a select. By
  default it then keeps the operation's floating-point exceptions exact.}],
  VectorFlags<"-fno-trapping-math", "the program neither traps on floating-point exceptions nor tests their flags">.Remedies>;

def CodeConditionalStore : FromCode<"ConditionalStore", "%(the store to `%{Store}`%|a store%) happens only under a condition", [RemarkArg<"Store", "value">],
    ["control-flow", "target"],
  "A vector loop may not write the lanes whose condition is false, and x86 has masked stores only from AVX on.",
  [Remedy<"store in every iteration, selecting the new value or the old, as in `a[i] = c ? x : a[i]`", "every element may be written, and no other thread uses them">]
  # VectorFlags<"-march=native", "the program runs only on processors like this one">.Remedies>;

def CodeConditionalLoad : FromCode<"ConditionalLoad", "%(`%{Load}`%|an element%) is loaded only under a condition", [RemarkArg<"Load", "value">],
    ["control-flow", "target"],
  "A vector loop may not read the lanes whose condition is false, and x86 has masked loads only from AVX on.",
  VectorFlags<"-march=native", "the program runs only on processors like this one">.Remedies>;

def CodeCall : FromCode<"Call", "the loop calls %(%{Callee}%|through a pointer%)", [RemarkArg<"Callee", "function">], ["call"],
  "A call works on one element at a time. One that may throw, or is made under a condition, is control flow to GCC.",
  [Remedy<"let the callee be inlined, or move the call out of the loop">]>;

def CodeDivision : FromCode<"Division", "the loop divides integers by a variable, for which there is no vector instruction", [], ["division"],
  "Division by a constant becomes a multiplication, which vectorizes.",
  [Given<"fixed-divisor", Remedy<"make the divisor a constant, or multiply by a reciprocal that is computed once", "the divisor is the same for many elements">>,
   Remedy<"divide in floating point", "the operands are exact there">]>;

def CodeGather : FromCode<"Gather", "%(`%{Load}`%|a load%) goes through an index that the loop reads or computes, so no check can show that it stays clear of the stores",
    [RemarkArg<"Load", "value">], ["memory", "stride"],
  "The addresses are not known before the loop, and each lane would be loaded apart.",
  [Remedy<"put the data in the order in which the loop visits it", "that order is used many times">,
   Remedy<"declare the pointer parameters `restrict`", "", [], "restrict">]>;

def CodeScatter : FromCode<"Scatter", "%(the store to `%{Store}`%|a store%) goes through an index that the loop reads or computes, so two iterations may hit one element",
    [RemarkArg<"Store", "value">], ["memory", "serial"],
  "Lanes that run side by side would lose updates, as in a histogram. No promise about the pointers changes that.",
  [Remedy<"if it counts, update several copies of the table in turn, so that repeated indices do not wait for each other", "they can be merged afterwards">]>;

def CodePragma : FromCode<"Pragma", "", [], [],
  "The source forbids it. The compilers do not say so: clang blames its cost model.",
  [Remedy<"remove the pragma", "the reason for it no longer holds">]> {
  let Template = "not vectorized: a pragma before the loop forbids it";
}
