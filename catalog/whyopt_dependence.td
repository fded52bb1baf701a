// Accesses to memory that keep a loop's iterations in order.

include "whyopt/Causes.td"

// Pasting with # takes the value of a variable only if it is local to a block such as this.
let Namespace = "whyopt" in {

defvar SourceArg = Source<"Source", "the access of the earlier iteration">;
defvar SinkArg = Source<"Sink", "the access of the later iteration">;
defvar KindArg = RemarkArg<"Kind", "string", "read-after-write, write-after-read or write-after-write">;
defvar DistanceArg = RemarkArg<"Distance", "u32", "the iterations from the source to the sink">;
defvar StoreArg = Source<"Store", "the store">;
defvar OtherArg = Source<"Other", "the access that it may meet">;
defvar Carried = "a loop-carried %{Kind} dependence at distance %{Distance}";
defvar Pair = Carried # ", from `%{Source}` to `%{Sink}`";
defvar PairArgs = [KindArg, DistanceArg, SourceArg, SinkArg];
defvar PairNotes = [Note<"Source", "one iteration touches `%{Source}` here">,
                    Note<"Sink", "at distance %{Distance}, a later one touches the same element as `%{Sink}`">];
defvar NoOverlap = "loop-pragma:vectorize(assume_safety)";

let Tags = ["loop", "vectorize", "dependence", "memory"] in {

def Dependence : Obstacle<"Dependence",
    Pair # ", which is a cycle%[; the store to `%{Separable}` is no part of it%]",
    PairArgs # [Source<"Separable", "a store that could be vectorized in a loop of its own">], [{
  Each iteration needs a result of an earlier one to compute its own, as in a[i] = a[i-1] * x. No flag
  or pragma makes that parallel, and `assume_safety` gives wrong results.}]> {
  let Headline = "not vectorized: " # Pair # ": each iteration needs the result of an earlier one";
  let Notes = PairNotes # [Note<"Separable", "the store to `%{Separable}` is no part of the cycle">];
  let Remedies = [
    InClang<RemedyIf<"Separable", "", "split the loop, so that `%{Separable}` is vectorized in a loop of its own", "", [], "loop-pragma:distribute(enable)">>,
    Remedy<"work on several independent rows or channels in each iteration", "there are several">];
}

def StatementOrder : Obstacle<"StatementOrder",
    Pair # ", which runs against the order of the statements%[; `%{Movable}` may go first%]",
    PairArgs # [Source<"Movable", "the statement of the source, if it may move before that of the sink">], [{
  A later statement stores what an earlier statement touches in a later iteration. A vector loop runs
  each statement for several iterations before the next, which would reverse the two. There is no
  cycle, so the same work in another order vectorizes.}]> {
  let Headline = "not vectorized: the store to `%{Source}` feeds `%{Sink}` in a later iteration (" # Carried # ")";
  let Notes = [Note<"Source", "one iteration stores `%{Source}` here">,
               Note<"Sink", "at distance %{Distance}, an earlier statement touches the same element as `%{Sink}`">];
  let Remedies = [
    RemedyIf<"Movable", "", "move `%{Movable}` before the statement with `%{Sink}`, or into a loop of its own before this one",
             "the loop's other arrays do not overlap", [], "move-statement">,
    Remedy<"compute and store `%{Source}` in a first loop, keeping any old values that the rest needs, and do the rest in a second",
           "the loop's other arrays do not overlap", [], "split-loop">];
}

def StoreOrder : Obstacle<"StoreOrder", Pair # ": an earlier statement overwrites what a later one stored", PairArgs, [{
  Two statements store to one element in different iterations. A vector loop runs each statement for
  several iterations before the next, so the wrong store would come last.}]> {
  let Notes = PairNotes;
  let Remedies = [Remedy<"swap the two stores, or drop the store to `%{Source}` from all but the last iteration",
                         "nothing reads the element between the two", [], "move-statement">];
}

def LateLoad : Obstacle<"LateLoad", Pair # ": the load comes after the store that overwrites it in a later iteration", PairArgs, [{
  The loop reads an element's old value after the statement that, some iterations on, overwrites it. A
  vector store would overwrite it first. Nothing forces the load to come so late.}]> {
  let Headline = "not vectorized: `%{Source}` is read after the store to `%{Sink}`, which overwrites it in a later iteration (" # Carried # ")";
  let Notes = [Note<"Source", "`%{Source}` is read here">, Note<"Sink", "at distance %{Distance}, `%{Sink}` overwrites that element">];
  let Remedies = [Remedy<"read `%{Source}` into a local variable before the store to `%{Sink}`",
                         "nothing between the two stores to that element", [], "load-early">];
}

def StalledForwarding : Obstacle<"StalledForwarding", Pair # ": vector loads would straddle recent vector stores, and stall", PairArgs, [{
  Vectorizing would be correct, but a load that takes parts of two stores still on their way to the
  cache must wait for both. That costs more than the vectors gain.}]> {
  let Notes = PairNotes;
  let Remedies = [Remedy<"pad the data so that the distance is a power of two, or carry the last values in variables", "the layout is yours to choose">];
}

def FixedElement : Obstacle<"FixedElement",
    "a possible dependence between `%{Fixed}`, the same element in every iteration, and `%{Moving}`, which may reach it",
    [Source<"Fixed", "the access whose address does not change">, Source<"Moving", "the access that moves through the same array">], [{
  One access stays on one element while another, one of them a store, sweeps the same array. In the
  iteration where they meet, the order matters.}]> {
  let Notes = [Note<"Fixed", "`%{Fixed}` stays on one element">, Note<"Moving", "`%{Moving}` moves through the same array">];
  let Remedies = [Remedy<"split the loop at the iteration where they meet, and keep `%{Fixed}` in a local variable in each part", "", [], "split-range">];
}

def CrossingAccesses : Obstacle<"CrossingAccesses",
    "a possible dependence between the store to `%{Store}` and `%{Other}`, whose distance is not constant: %{Why}",
    [StoreArg, OtherArg, RemarkArg<"Why", "string">], [{
  Two accesses move through one array in different ways, as a[i] and a[n-i] do, or m[i][j] and
  m[j][i]. The vectorizer can prove independence only at a constant distance, or for ranges that do not
  overlap at all.}]> {
  let Notes = [Note<"Other", "`%{Other}` may touch the same element in another iteration">];
  let Remedies = [
    Remedy<"write to a second array", "each result is meant to use the old values">,
    Remedy<"split the loop where the two accesses cross", "", [], "split-range">,
    Given<"disjoint", InClang<Remedy<"put `#pragma clang loop vectorize(assume_safety)` before the loop",
           "`%{Store}` and `%{Other}` are never the same element in different iterations", [], NoOverlap>>>];
}

def UnknownStride : Obstacle<"UnknownStride",
    "a possible dependence between the store to `%{Store}` and `%{Other}`, because their stride is known only at run time",
    [StoreArg, OtherArg], [{
  Two accesses are a fixed number of bytes apart, and advance together by a variable amount. If that
  were smaller than the gap between them, one would reach what the other touched some iterations before.}]> {
  let Notes = [Note<"Other", "with a small stride, `%{Other}` would touch the same element in another iteration">];
  let Remedies = [
    Remedy<"make the stride a constant, with a copy of the loop for each of its common values", "it takes few values">,
    Given<"disjoint", InClang<Remedy<"put `#pragma clang loop vectorize(assume_safety)` before the loop",
           "the stride is wider than the gap between `%{Store}` and `%{Other}`", [], NoOverlap>>>];
}

def IndirectDependence : Obstacle<"IndirectDependence",
    "a possible dependence between the store to `%{Store}` and `%{Other}`: the address is indirect%[, from `%{Index}`%], and two iterations may hit one element",
    [StoreArg, OtherArg, Source<"Index", "the load that the address comes from">], [{
  An address depends on data, as in a histogram's count[x[i]]++. If two lanes of one vector had the
  same index, one update would be lost.}]> {
  let Notes = [Note<"Other", "`%{Other}` may be the element that another iteration stores">];
  let Remedies = [
    Remedy<"if indices repeat often, update several private tables in turn and merge them afterwards", "the updates may be made in any order">,
    Given<"disjoint", InClang<Remedy<"put `#pragma clang loop vectorize(assume_safety)` before the loop", "no two iterations touch the same element", [], NoOverlap>>>];
}

def UnknownBounds : Obstacle<"UnknownBounds",
    "`%{Access}` may alias `%{Other}`, and that cannot be checked before the loop, because its address does not advance by a fixed step%[ (`%{Pointer}` is not restrict)%]",
    [Source<"Access", "the access whose range is unknown">, Source<"Other", "an access that it may overlap">, PointerArg], [{
  The vectorizer guards accesses that may overlap by comparing their first and last addresses. For an
  index that is loaded or computed, such as table[x[i]], it cannot know those.}]> {
  let Tags = ["loop", "vectorize", "alias", "memory"];
  let Headline = "not vectorized: `%{Access}` may alias `%{Other}`, and its range is not known before the loop";
  let Notes = [Note<"Other", "`%{Other}` may overlap it">];
  let Remedies = [RestrictPointer, Given<"disjoint", InClang<Remedy<"put `#pragma clang loop vectorize(assume_safety)` before the loop",
                                          "no iteration touches memory that another writes, or that it has itself written through another pointer", [], NoOverlap>>>];
}

def ChosenAddress : Obstacle<"ChosenAddress",
    "the condition `%{Condition}` chooses the address of a %{Operation}, so it is neither consecutive nor in a known range",
    [Source<"Condition", "the test that picks the array">, RemarkArg<"Operation", "string", "load or store">], [{
  The arms of a branch access different arrays. LLVM merges two such accesses into one through a
  selected pointer, which would need a gather or a scatter and cannot be checked for overlap.}]> {
  let Tags = ["loop", "vectorize", "control-flow", "memory"];
  let Remedies = [InC<Remedy<"access both arrays in every iteration and select the values, as in `a[i] = c ? x : a[i]; b[i] = c ? b[i] : y`",
                         "every element of both exists, and no other thread uses them">>];
}

def TooManyChecks : Obstacle<"TooManyChecks",
    "ruling out aliasing would take %{Checks} run-time checks, such as that of the store to `%{Store}` against `%{Other}`%[ (`%{Pointer}` is not restrict)%]",
    [RemarkArg<"Checks", "u32">, StoreArg, OtherArg, PointerArg], [{
  Every array that is stored must be compared with every other before the loop. The vectorizer gives
  up past 128 comparisons, or when they would cost more than a short loop gains.}]> {
  let Tags = ["loop", "vectorize", "alias", "memory"];
  let Notes = [Note<"Other", "`%{Other}` may overlap `%{Store}`">];
  let Remedies = [RestrictPointer, Given<"disjoint", InClang<Remedy<"put `#pragma clang loop vectorize(assume_safety)` before the loop",
                                          "the arrays do not overlap", [], NoOverlap>>>];
}

}

}
