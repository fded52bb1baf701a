// What a report reads off a hotspot's instructions and samples. No compiler makes these records.

include "whyopt/Remedies.td"

defvar Percent = RemarkArg<"Percent", "u8", "the part of the hotspot's time">;
defvar Count = RemarkArg<"Count", "u32", "the number of such instructions in the hotspot">;

let Namespace = "whyopt", Pass = "whyopt-report", Layer = Machine, Weight = Cause in {

class ColdBody<string name, string explanation, list<Remedy> remedies>
    : OptRemark<"VectorBodyCold/" # name, Missed,
        "vectorized%[ x%{Width}%], but %(only %{Percent}%%%|none%) of its time is in the vector body (%{Rest})",
        [RemarkArg<"Width", "u32", "the lanes of a vector">, Percent,
         RemarkArg<"Rest", "string", "the shares of the loop's other parts">]> {
  let Scope = Region;
  let Tags = ["loop", "vectorize"];
  let Explanation = explanation;
  let Remedies = remedies;
}

defvar StayScalar = InClang<Remedy<"keep it scalar with `#pragma clang loop vectorize(disable)`, which drops the checks and the setup",
  "the loop is this short on your other inputs too", [], "loop-pragma:vectorize(disable)">>;

def ColdBodyChecks : ColdBody<"Checks", [{
  The compiler could not prove that the loop's arrays are apart, so it compares their bounds each
  time the loop starts. That pays for a long loop. This one runs a few iterations at a time, and
  the comparisons cost as much as the work.}],
  [InC<Remedy<"declare the loop's pointers `restrict`, or load what it reads into locals before it stores, so that no check is needed",
          "the arrays do not overlap", [], "restrict">>, StayScalar]>;

def ColdBodyFallback : ColdBody<"Fallback", [{
  The loop has a vector body, but the scalar copy runs instead: either the run-time checks find that
  its arrays overlap, or that a stride is not 1, or it has fewer iterations than one pass of the
  vector body does.}],
  [Remedy<"write its results to an array that its inputs do not overlap", "its run-time checks fail because they overlap now">,
   Remedy<"make the loop longer by merging it with the loop around it", "the loop is short">, StayScalar]>;

def ColdBodyShort : ColdBody<"Short", [{
  The loop runs few iterations at a time. The vector body does width times interleave count at once,
  and whatever is left over, with the setup before it, takes most of the time.}],
  [Given<"interleaved", InClang<Remedy<"make the vector body shorter with `#pragma clang loop interleave_count(1)`",
          "the loop is this short on your other inputs too", [], "loop-pragma:interleave_count(1)">>>,
   Remedy<"give the loop a constant trip count, or merge it with the loop around it",
          "the count takes few values, or the rows are contiguous">, StayScalar]>;

def MostlyShuffles : OptRemark<"MostlyShuffles", Missed,
    "vectorized%[ x%{Width}%], but %{Count} of the body's %{Total} vector instructions only move values between lanes",
    [RemarkArg<"Width", "u32">, Count, RemarkArg<"Total", "u32", "the vector instructions in the body">]> {
  let Scope = Region;
  let Tags = ["loop", "vectorize"];
  let Explanation = [{
  The data is not laid out as the vectors need it: its elements are strided, interleaved or of mixed
  widths, so each vector is assembled and taken apart a piece at a time. Most processors do one or
  two shuffles a cycle, and such a loop can be slower than the scalar one.}];
  let Remedies = [
    Remedy<"keep each field in an array of its own, so that the loop reads and writes neighbouring elements",
           "the layout is yours to change">,
    InClang<Remedy<"compare with the scalar loop: `#pragma clang loop vectorize(disable)`", "", [], "loop-pragma:vectorize(disable)">>];
}

def IntegerDivision : OptRemark<"HotDivision/Integer", Missed,
    "%(the divisor is not a constant, so this is a division instruction, which takes %{Percent}%% of this hotspot's time%|an integer division instruction%)", [Percent]> {
  let Tags = ["division"];
  let Explanation = [{
  Division by a constant becomes a multiplication. By a variable it takes 10 to 90 cycles, the most
  for 64-bit operands on older x86 processors, and neither x86 nor NEON has a vector form of it.}];
  let Remedies = [
    Given<"fixed-divisor", InC<Remedy<"prepare the divisor once, before the loop, so that each division becomes a multiplication", "", [], "invariant-divisor">>>,
    Given<"fixed-divisor", Remedy<"make the divisor a constant, or a power of two applied as a mask or a shift", "the divisor is known, or is yours to choose">>,
    Remedy<"if it is a remainder that wraps an index, replace it by a compare and reset", "the dividend grows by less than the divisor at each step">,
    Given<"wide-division", Remedy<"divide in 32 bits, which is faster on many processors", "the operands fit">>];
}

def FloatDivision : OptRemark<"HotDivision/Float", Missed,
    "%(floating-point division takes %{Percent}%% of this hotspot's time%|a floating-point division%)", [Percent]> {
  let Tags = ["division", "float"];
  let Explanation = [{
  A division takes several times as long as a multiplication, and fewer run at
  once. The compiler may not multiply by the reciprocal instead, since that rounds differently.}];
  let Remedies = [
    Given<"fixed-divisor", InC<Remedy<"compute the reciprocal once, before the loop, and multiply by it", "", [], "invariant-divisor">>>,
    Given<"fixed-divisor", InClang<Remedy<"let the compiler multiply by reciprocals, with -freciprocal-math", "results may differ in their last bit", ["-freciprocal-math"]>>>,
    Remedy<"divide less often: share one reciprocal among the values with the same divisor, or compare products in place of quotients",
           "results may differ in their last bit">];
}

def SquareRoot : OptRemark<"HotSquareRoot", Missed, "%(square roots take %{Percent}%% of this hotspot's time%|a square root%)", [Percent]> {
  let Tags = ["division", "float"];
  let Explanation = [{
  A square root runs on the processor's divider, which takes several cycles for each even in a vector.}];
  let Remedies = [Remedy<"where the roots are only compared, compare their squares", "the values are not negative">];
}

def Spills : OptRemark<"HotSpills", Missed,
    "there are too few registers: %{Count} of its %{Total} instructions use the stack%[, and take %{Percent}%% of this hotspot's time%]",
    [Count, RemarkArg<"Total", "u32", "the instructions in the loop">, Percent]> {
  let Scope = Region;
  let Tags = ["spill", "loop"];
  let Explanation = [{
  The register allocator reports spills or reloads in this loop, and a large part of its
  instructions access the stack. The count can include accesses to local arrays.}];
  let Remedies = [
    Given<"calls", Remedy<"move calls out of the loop, or onto paths marked unlikely: a call overwrites most registers", "the loop has a call">>,
    Remedy<"split the loop so that each part uses fewer values, or unroll it less", "its statements do not all depend on each other">];
}

def BlockCopy : OptRemark<"HotBlockCopy", Missed, "%(copying or filling a block of memory takes %{Percent}%% of this hotspot's time%|a block of memory is copied%)", [Percent]> {
  let Tags = ["copy", "memory"];
  let Explanation = [{
  A string instruction such as rep movs is hot. The compiler uses one for a large struct or array
  that is passed by value, returned, assigned or zeroed.}];
  let Remedies = [Remedy<"pass or keep a pointer or a reference in place of the copy", "nothing changes the original while the copy is in use">];
}

def Atomic : OptRemark<"HotAtomic", Missed, "%(atomic operations take %{Percent}%% of this hotspot's time%|an atomic operation%)", [Percent]> {
  let Tags = ["memory", "atomic"];
  let Explanation = [{
  An atomic read-modify-write takes about 20 cycles when no other core wants the cache line, and far
  more when one does. Copying a shared pointer does two.}];
  let Remedies = [Remedy<"count in a local variable and add it once after the loop, or pass shared pointers by reference",
                         "no other thread needs each step as it happens">];
}

def Assertions : OptRemark<"HotAssertions", Missed, "assertions take %{Percent}%% of this hotspot's time", [Percent]> {
  let Tags = ["assert"];
  let Explanation = [{
  The hot instructions come from lines whose branch leads to a failed `assert`. Optimizing does not
  remove assertions, and they also add to a function's cost of inlining.}];
  let Remedies = [InC<Remedy<"compile with -DNDEBUG", "the assertions hold, and none has a side effect", ["-DNDEBUG"]>>];
}

def BoundsCheck : OptRemark<"HotBoundsCheck", Missed, "this index is checked against the length in every iteration", []> {
  let Tags = ["bounds", "loop"];
  let Explanation = [{
  A branch in the loop leads to Rust's panic for a bad index, to the exception of a C++ `at()`, or to
  an assertion of libstdc++. The branch is cheap, but it is a second way out of the loop, and that
  keeps a loop from being vectorized. In Rust, cut the slices to one length or zip their iterators.
  In C++, use [] in place of `at()`.}];
  let Remedies = [InC<Remedy<"check the lengths once before the loop, and index without a check inside it",
                         "a range that is too short may fail before the loop has done any work">>,
    Given<"counted-index", RustReslice>,
    Given<"computed-index", InRust<Remedy<"index an array of a fixed size, such as `&[T; 256]`, by a `u8` or a masked value", "the table has a fixed size">>>];
}

def AllocatorTime : OptRemark<"AllocatorTime", Analysis, "%{Percent}%% of this hotspot's time is spent allocating and freeing memory", [Percent]> {
  let Anchor = AnchorCall;
  let Tags = ["call", "memory"];
  let Explanation = [{
  The samples fell in malloc, free, operator new or operator delete, or in the allocator of Go or
  Rust, called from here. The location is that of the costliest call.}];
  let Remedies = [Remedy<"make fewer objects: reuse or move them, reserve a container's final size, or take them from an arena",
                         "their lifetimes allow it">];
}

def LibraryTime : OptRemark<"LibraryTime", Analysis, "%{Percent}%% of this hotspot's time is inside the library call%[ to %{Callee}%]",
    [Percent, RemarkArg<"Callee", "function">]> {
  let Anchor = AnchorCall;
  let Tags = ["call"];
  let Explanation = [{
  The samples fell in a shared library, Go's standard library or the kernel, and their stacks lead
  back to this call. The callee is not yours to change, so the gain is in calling it less often.}];
  let Remedies = [Remedy<"call it less often: give it more at a time, keep its results, or settle the usual case without it">];
}

}
