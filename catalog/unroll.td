// Unrolling, peeling, and unroll-and-jam.

include "whyopt/Remedies.td"

defvar UnrollCount = RemarkArg<"UnrollCount", "u32", "the copies of the body">;
defvar TripMultiple = RemarkArg<"TripMultiple", "u32", "a number that is known to divide the trip count">;

let Scope = Region, Tags = ["loop", "unroll"] in {

let Pass = "loop-unroll", Family = "unroll" in {

def FullyUnrolled : LLVMRemark<"FullyUnrolled", Passed, "completely unrolled loop with %{UnrollCount} iterations",
    [UnrollCount], [{
  The trip count is a small constant, so the loop became straight-line code. The loop vectorizer no
  longer sees it; only the SLP vectorizer can still combine the copies.}]> {
  let Headline = "fully unrolled (%{UnrollCount} iterations)";
}

def PartialUnrolled : LLVMRemark<"PartialUnrolled", Passed,
    "unrolled loop by a factor of %{UnrollCount}%[ with run-time trip count%]", [UnrollCount], [{
  Each pass through the loop now does several iterations. With a run-time trip count, a remainder
  loop does those that are left over, and does all the work when the count is below the factor.}]> {
  let Headline = "unrolled x%{UnrollCount}";
}

def Peeled : LLVMRemark<"Peeled", Passed, " peeled loop by %{PeelCount} iterations", [RemarkArg<"PeelCount", "u32">], [{
  A few iterations were copied out of the loop, because a condition or a variable is different only
  in those, or because a profile shows that the loop seldom runs longer.}]> {
  let Family = "";
  let Headline = "%{PeelCount} iterations are peeled off";
}

let Weight = Cause in {

def FullUnrollAsDirectedTooLarge : LLVMRemark<"FullUnrollAsDirectedTooLarge", Missed,
    "Unable to fully unroll loop as directed by unroll pragma because unrolled size is too large.", [], [{
  The body times the trip count is over the limit for a loop with a pragma, 16,384 units by default.
  Code of that size would not stay in the instruction cache.}]> {
  let Remedies = [InClang<Remedy<"ask for a fixed factor, as with `#pragma unroll 8`">>];
}

def UnrollAsDirectedTooLarge : LLVMRemark<"UnrollAsDirectedTooLarge", Missed,
    "Unable to unroll loop as directed by unroll(enable) pragma because unrolled size is too large.", [],
  "Even two copies of the body are over the size limit. So large a body has little loop overhead to save."> {
  let Remedies = [InClang<Remedy<"remove the pragma, or move the body's rare paths into a noinline function">>];
}

def CantFullUnrollAsDirectedRuntimeTripCount : LLVMRemark<"CantFullUnrollAsDirectedRuntimeTripCount", Missed,
    "Unable to fully unroll loop as directed by unroll(full) pragma because loop has a runtime trip count.", [],
  "Full unrolling needs a trip count that is a constant when the loop is optimized, and this one is not."> {
  let Remedies = [InClang<Remedy<"make the bound a constant or a template parameter, or ask for a fixed factor with `#pragma unroll N`">>];
}

def DifferentUnrollCountFromDirected : LLVMRemark<"DifferentUnrollCountFromDirected", Missed,
    "Unable to unroll loop the number of times directed by unroll_count pragma because remainder loop is restricted "
    # "(that could architecture specific or because the loop contains a convergent instruction) and so must have an "
    # "unroll count that divides the loop trip multiple of %{TripMultiple}.  Unrolling instead %{UnrollCount} time(s).",
    [TripMultiple, UnrollCount], [{
  This loop may not have a remainder loop, as when it holds a GPU barrier, so the factor has to
  divide the trip count. A smaller one than the pragma's was taken.}]> {
  let Decides = false;
  let Headline = "unrolled x%{UnrollCount}, less than the pragma asks, since there can be no remainder loop";
  let Remedies = [Remedy<"ask for a factor that divides %{TripMultiple}">];
}

}

}

def DontUnroll : LLVMRemark<"DontUnroll", Passed, "advising against unrolling the loop because it contains a %{Call}",
    [RemarkArg<"Call", "value">], [{
  The target turns partial unrolling off for a loop that makes a real call, which costs far more
  than the loop's branch. Nothing was changed, although LLVM files this as passed, and it is said
  each time that a pass asks.}]> {
  let Pass = "TTI";
  let Tags = ["loop", "unroll", "noise"];
  let Notes = [Note<"Call", "the call is here">];
}

let Pass = "loop-unroll-and-jam", Family = "unroll-and-jam" in {

def JamFullyUnrolled : LLVMRemark<"UnrollAndJam/FullyUnrolled", Passed,
    "completely unroll and jammed loop with %{UnrollCount} iterations", [UnrollCount],
  "The outer loop is gone, and the copies of its inner loop are fused into one that shares their loads."> {
  let RemarkName = "FullyUnrolled";
}

def JamPartialUnrolled : LLVMRemark<"UnrollAndJam/PartialUnrolled", Passed,
    "unroll and jammed loop by a factor of %{UnrollCount}%[ with run-time trip count%| with %{TripMultiple} trips per branch%]",
    [UnrollCount, TripMultiple],
  "The outer loop is unrolled, and the copies of its inner loop are fused into one that shares their loads."> {
  let RemarkName = "PartialUnrolled";
}

}

}
