// Variables that carry a value from one iteration to the next.

include "whyopt/Causes.td"

// Pasting with # takes the value of a variable only if it is local to a block such as this.
let Namespace = "whyopt" in {

defvar UpdateArg = Source<"Update", "the expression that computes the next value">;
defvar UseArg = Source<"Use", "an expression that needs the value in the same loop">;
defvar Rounding = "a result that differs in rounding is acceptable";
defvar Reassociate = [
  InClang<Remedy<"allow reordering here alone, with `#pragma clang fp reassociate(on)` at the start of the block that has `%{Update}`",
         Rounding, [], "fp-pragma:reassociate(on)">>,
  InC<Remedy<"compile this file with -fassociative-math -fno-signed-zeros",
         Rounding # " throughout the file, and the sign of zero does not matter",
         ["-fassociative-math", "-fno-signed-zeros"]>>,
    RustPartialSums];

let Tags = ["loop", "vectorize", "reduction", "float"] in {

def Reduction : Obstacle<"Reduction",
    "the floating-point %{Operation} `%{Update}` is a reduction that may not be reordered",
    [RemarkArg<"Operation", "string", "sum or product">, UpdateArg], [{
  A vector loop keeps one partial result in each lane and combines them at the end. That changes the
  order of the operations and so the rounding, which the compiler may not do unasked. It needs only
  the licence to reassociate, not all of -ffast-math.}]> {
  let Remedies = Reassociate;
}

def ConditionalReduction : Obstacle<"ConditionalReduction",
    "the floating-point %{Operation} `%{Update}` under `%{Condition}` is a conditional reduction that may not be reordered",
    [RemarkArg<"Operation", "string", "sum or product">, UpdateArg, Source<"Condition", "the test that guards it">], [{
  As for whyopt/Reduction, vectorizing would change the rounding. In this form the vectorizer does not
  recognize the reduction even with the licence to reassociate; it does when the condition selects the
  operand and the update itself is unconditional.}]> {
  let Remedies = [InClang<Remedy<"update it in every iteration, as in `sum += c ? x : 0`, under `#pragma clang fp reassociate(on)`", Rounding, [], "reassociate">>,
    InRust<Remedy<"let the condition choose the operand, as in `sum += if c { x } else { 0.0 }` (1.0 for a product), and keep eight partial results, over `chunks_exact(8)`",
                  Rounding>>];
}

def MixedReduction : Obstacle<"MixedReduction",
    "the floating-point reduction `%{Update}` may not be reordered, and converts between float and double at each step", [UpdateArg], [{
  The variable is a float and the terms are doubles, often through a constant such as 0.5 or a function
  such as fabs. Each step widens, adds and rounds again, and the vectorizer does not recognize that even
  with the licence to reassociate.}]> {
  let Remedies = [InClang<Remedy<"give the variable and the terms one type, and put `#pragma clang fp reassociate(on)` at the start of the body", Rounding, [], "reassociate">>];
}

def FloatInduction : Obstacle<"FloatInduction",
    "`%{Update}` steps a floating-point induction variable, whose rounding depends on every step before", [UpdateArg], [{
  A vector loop would compute the variable as start + i * step, which rounds differently from adding
  the step i times.}]> {
  let Remedies = [Remedy<"compute the value from the integer counter, as start + i * step", Rounding>] # Reassociate;
}

def FloatExtreme : Obstacle<"FloatExtreme",
    "the floating-point minimum or maximum found by `%{Update}` is a reduction whose result depends on the order, if there are NaNs or signed zeros",
    [UpdateArg], [{
  Every comparison with a NaN is false, and -0.0 equals 0.0, so which value wins depends on the order
  in which they are met. The vectorizer needs the licence to ignore both, and no more.}]> {
  let Remedies = [InC<Remedy<"keep sixteen partial results, each updated as in `m = x > m ? x : m` (< for a minimum), and combine them after the loop",
                         "the sign of a zero result does not matter", [], "extreme">>,
    InClang<Remedy<"compile this file with -fno-honor-nans -fno-signed-zeros",
                         "no value in the file is a NaN, and the sign of zero does not matter", ["-fno-honor-nans", "-fno-signed-zeros"]>>,
    InRust<Remedy<"keep eight partial results, over `chunks_exact(8)`, each updated as in `m = if x > m { x } else { m }` (< for a minimum), and combine them after the loop",
                  "no value is a NaN, and the sign of zero does not matter">>];
}

}

def PartialSums : LoopCost<"PartialSums",
    "`%{Update}` is one of %{Count} partial sums, which the processor already works on side by side",
    [UpdateArg, RemarkArg<"Count", "u32">], [{
  The source, or `std::reduce`, splits one sum into parts that do not wait for each other. That is what
  the licence to reassociate would let the vectorizer do, so its refusal costs little. The parts may
  still be packed into vectors by the SLP vectorizer.}]> {
  let Outcome = Analysis;
  let Weight = Info;
  let Tags = ["loop", "float"];
}

let Tags = ["loop", "vectorize", "recurrence"] in {

def IndexOfExtreme : Obstacle<"IndexOfExtreme",
    "`%{Update}` keeps a minimum or maximum together with where it was found, a reduction of two values that depend on each other", [UpdateArg], [{
  The position is chosen by comparing with the running extreme, so that value is needed inside the
  loop. The vectorizer handles an extreme alone well, and the pair badly or not at all.}]> {
  let Remedies = [Remedy<"find the extreme value in one loop, and search for its position in a second", "reading the data twice is affordable", [], "extreme">];
}

def LastValue : Obstacle<"LastValue",
    "a variable is assigned only under `%{Update}`, and otherwise carries its value over from an earlier iteration%[, which `%{Use}` needs%]",
    [UpdateArg, UseArg], [{
  The value in any iteration comes from the last one in which the condition held, however far back.}]> {
  let Notes = [Note<"Use", "the carried value is used here">];
  let Remedies = [Remedy<"if only the last match is wanted, search from the end and stop at the first", "the loop does nothing else that is needed">];
}

def RunningValue : Obstacle<"RunningValue",
    "`%{Update}` is a running total or scan, not a reduction: `%{Use}` needs its value in every iteration", [UpdateArg, UseArg], [{
  A reduction can be split among lanes because only its final value is wanted. Here each intermediate
  value is used, as in a prefix sum, and each depends on all before it.}]> {
  let Tags = ["loop", "vectorize", "recurrence", "serial"];
  let Notes = [Note<"Use", "the intermediate value is used here">];
  let Remedies = [Remedy<"compute the value from the counter by a formula, or move the rest of the work to a loop of its own">];
}

def ConditionalIndex : Obstacle<"ConditionalIndex",
    "the position of `%{Access}` advances only in some iterations, at `%{Update}`, so it is no induction variable",
    [Source<"Access", "the access that uses the position">, UpdateArg], [{
  The loop packs or unpacks elements: where one goes depends on how many passed the test before it.
  The vectorizer does not produce the compress and expand instructions that this needs.}]> {
  let Notes = [Note<"Access", "`%{Access}` depends on all earlier iterations">];
  let Remedies = [Remedy<"if the test is hard to predict, access the element always and advance by the test's result, 0 or 1",
                         "the array has room for one more element">];
}

def Recurrence : Obstacle<"Recurrence",
    "`%{Update}` is a loop-carried recurrence: each value is computed from the one before, and is neither an induction nor a reduction",
    [UpdateArg], [{
  Hashes, random number generators, filters and state machines have this form. The loop runs at the
  latency of that chain of operations, and no flag changes it.}]> {
  let Tags = ["loop", "vectorize", "recurrence", "serial"];
  let Remedies = [Remedy<"run several independent chains side by side, or take several steps at once by expanding the formula",
                         "the data can be split, or the formula expanded">];
}

def PointerChase : Obstacle<"PointerChase", "the address of `%{Load}` comes from the previous iteration's load: a pointer chase",
    [Source<"Load", "the load that gives the next address">], [{
  Each load must finish before the next can start, so the loop runs at the latency of memory.}]> {
  let Tags = ["loop", "vectorize", "recurrence", "memory", "serial"];
  let Remedies = [Remedy<"keep the elements in an array, in the order in which they are visited", "the order seldom changes">];
}

def LateDefinition : Obstacle<"LateDefinition",
    "`%{Use}` needs the value that `%{Update}` computed in the previous iteration, and cannot be moved after it", [UseArg, UpdateArg], [{
  A vector loop can pass a value on to the next iteration by shifting lanes, but only if it is computed
  before all of its uses. The vectorizer moves arithmetic to get that order, but not loads or stores.}]> {
  let Notes = [Note<"Use", "the previous iteration's value is used here">];
  let Remedies = [Remedy<"compute the next value first, keeping the old one in a second variable", "the statements between do not affect it", [], "compute-early">];
}

def WrapAround : Obstacle<"WrapAround",
    "the index of `%{Access}` is a wrap-around variable: a recurrence that carries the counter's value over from an earlier iteration",
    [Source<"Access", "the access that uses the index">], [{
  After the first iterations the index is the counter less a constant, but it starts from another value,
  often the array's end. So it is no induction variable.}]> {
  let Remedies = [Remedy<"do the first iterations before the loop, and in the rest write the index as the counter less a constant", "", [], "peel">];
}

def SplitCounter : Obstacle<"SplitCounter",
    "an earlier pass copied the counter's increment into the arms of the branch on `%{Condition}`, and it is no longer recognized as an induction variable",
    [Source<"Condition", "the test of the branch">], [{
  One arm of a condition already computes i + 1, for an index. Redundancy elimination reuses that for
  the counter, which then looks as if it changed under a condition.}]> {
  let Remedies = [Remedy<"compute the index before the condition">];
}

}

}
