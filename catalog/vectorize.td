// The loop vectorizer: its verdicts and its cost model. vectorize_legality.td has what forbids it.

include "whyopt/Remedies.td"

defvar InterleaveCount = RemarkArg<"InterleaveCount", "u32", "the vectors that one pass through the loop handles">;
defvar Force = "force it with `#pragma clang loop vectorize(enable)`, and measure";

// For a loop with a pragma, the pass gives some remarks no pass name, so that they always print.
let Pass = "loop-vectorize", OtherPasses = [""], Scope = Region, Family = "vectorize", Tags = ["loop", "vectorize"] in {

def Vectorized : LLVMRemark<"Vectorized", Passed,
    "vectorized %[outer %]loop (vectorization width: %[vscale x %]%{VectorizationFactor}, interleaved count: %{InterleaveCount})",
    [RemarkArg<"VectorizationFactor", "u32", "the lanes of a vector; for SVE, those of each 128 bits">, InterleaveCount], [{
  The loop has a vector body, which does width times count iterations at once. That body need not be
  where the time goes: a trip count below that product runs only the scalar remainder, and run-time
  checks that find two arrays overlapping run the scalar fallback. A profile shows which copy is hot.}]> {
  let Headline = "vectorized x%{VectorizationFactor}, interleaved x%{InterleaveCount}";
}

def Interleaved : LLVMRemark<"Interleaved", Passed, "interleaved loop (interleaved count: %{InterleaveCount})",
    [InterleaveCount], [{
  The loop stays scalar, but runs several iterations side by side, each with its own accumulators,
  so that their latencies overlap.}]> {
  let Preamble = "not vectorized, ";
  let Headline = "not vectorized, but interleaved x%{InterleaveCount}";
}

def MissedDetails : LLVMRemark<"MissedDetails", Missed,
    "loop not vectorized%[ (Force=%{Force}%[, Vector Width=%[vscale x %]%{VectorWidth}%]%[, Interleave Count=%{InterleaveCount}%])%]",
    [RemarkArg<"Force", "bool", "a pragma demands vectorization">, RemarkArg<"VectorWidth", "u32">, InterleaveCount], [{
  The verdict on a loop that stays scalar. The reasons are in the analysis remarks just before it,
  which have the locations of the instructions at fault.}]> {
  let Preamble = "loop not vectorized";
}

def MissedExplicitlyDisabled : LLVMRemark<"MissedExplicitlyDisabled", Missed,
    "loop not vectorized: vectorization is explicitly disabled", [],
  "The loop has `#pragma clang loop vectorize(disable)`, or the front end marked it so."> {
  let Preamble = "loop not vectorized: ";
  let Weight = Cause;
  let Remedies = [InClang<Remedy<"remove the pragma that disables vectorization", "the reason for it no longer holds">>];
}

def MissedForceOnly : LLVMRemark<"MissedForceOnly", Missed,
    "loop not vectorized: only vectorizing loops that explicitly request it", [],
  "The vectorizer is off except for loops with a pragma, as it is at -O1 and -Oz and with -fno-vectorize."> {
  let Preamble = "not vectorized: ";
  let Versions = [22];
  let Decides = false;
  let Weight = Cause;
  let Headline = "not vectorized: the vectorizer is off at this optimization level, or by -fno-vectorize";
  let Remedies = [InC<Remedy<"compile with -O2 and without -fno-vectorize", "larger code is acceptable", ["-O2", "-fvectorize"]>>,
    RustRelease];
}

def MissedTransformsDisabled : LLVMRemark<"MissedTransformsDisabled", Missed,
    "loop not vectorized: loop transformations are disabled", [],
  "The loop carries llvm.loop.disable_nonforced, which turns off every transformation that no pragma asks for."> {
  let Preamble = "loop not vectorized: ";
  let Versions = [22];
  let Weight = Cause;
}

def AllDisabled : LLVMRemark<"AllDisabled", Analysis,
    "loop not vectorized: vectorization and interleaving are explicitly disabled, or the loop has already been vectorized", [], [{
  Either a pragma sets both the width and the interleave count to 1, or this loop is the output of
  an earlier run of the vectorizer, as at the link step of LTO. It overturns nothing.}]> {
  let Preamble = "loop not vectorized: ";
  let Family = "";
}

def VectorizationNotBeneficial : LLVMRemark<"VectorizationNotBeneficial", Missed,
    "the cost-model indicates that vectorization is not beneficial", [], [{
  Vectorizing is legal, but at no width is it estimated to be faster. The usual causes are accesses
  that are strided, indexed or conditional, and operations that the target has no vector instruction
  for, such as integer division. Plain x86-64 has only SSE2: no gathers, no masked stores and no
  64-bit multiply.}]> {
  let Preamble = "not vectorized: ";
  let Weight = Cause;
  let Headline = "not vectorized: it is legal, but the cost model finds no width faster than scalar code";
  let Remedies = [
    NativeTarget, RustNativeTarget,
    Remedy<"lay the data out so that successive iterations touch adjacent elements">];
}

def VectorizationNotBeneficialInterleaved : LLVMRemark<"VectorizationNotBeneficial/Interleaved", Analysis,
    "the cost-model indicates that vectorization is not beneficial", [], [{
  Vectorizing is legal, but at no width is it estimated to be faster, for the reasons given under
  llvm/VectorizationNotBeneficial. The loop is interleaved instead.}]> {
  let Preamble = "not vectorized: ";
  let Weight = Cause;
  let Headline = "not vectorized: it is legal, but the cost model finds no width faster than scalar code";
  let Remedies = VectorizationNotBeneficial.Remedies;
}

def InvalidCost : LLVMRemark<"InvalidCost", Analysis,
    "%(Instruction%|Recipe%) with invalid costs prevented vectorization at VF=(%{Widths}): %{Operation}",
    [RemarkArg<"Widths", "string">, RemarkArg<"Operation", "string">], [{
  The target cannot do this operation at the listed widths. They are nearly always scalable ones,
  where an operation cannot be done lane by lane; a fixed width may still be chosen.}]> {
  let Weight = Symptom;
  let Remedies = [InClang<RemedyIf<"Operation", "call to", "name a vector math library, as with -fveclib=SLEEF or -fveclib=ArmPL",
                           "the library is installed, and its accuracy is enough">>];
}

def InvalidCostOfWidth : LLVMRemark<"InvalidCost/UserWidth", Analysis, "UserVF ignored because of invalid costs.", [],
  "The target cannot do some operation of the loop at the width that the pragma gives, so another is chosen."> {
  let Remedies = [InClang<Remedy<"remove vectorize_width from the pragma, or give it a fixed width">>];
}

def InvalidUserVF : LLVMRemark<"InvalidUserVF", Analysis,
    "UserVF ignored because it may be larger than the maximal safe VF", [],
  "The pragma's width might span a dependence between iterations, so a narrower one is chosen."> {
  let Versions = [20, 21, 22];
}

def VectorizationFactor : LLVMRemark<"VectorizationFactor", Analysis,
    "User-specified vectorization factor %[vscale x %]%{UserVectorizationFactor} is %("
    # "unsafe, clamping to maximum safe vectorization factor %{VectorizationFactor}%|"
    # "unsafe. Ignoring the hint to let the compiler pick a more suitable value.%|"
    # "ignored because the target does not support scalable vectors. The compiler will pick a more suitable value.%)",
    [RemarkArg<"UserVectorizationFactor", "u32">, RemarkArg<"VectorizationFactor", "u32">], [{
  The width in the pragma is not used: it is larger than the distance of a dependence between
  iterations, or it is scalable and the target has no scalable vectors.}]> {
  let Remedies = [InClang<Remedy<"remove vectorize_width from the pragma%[, or lower it to %{VectorizationFactor}%]">>];
}

def ScalableVFUnfeasible : LLVMRemark<"ScalableVFUnfeasible", Analysis,
    "%(Scalable vectorization not supported for the reduction operations found in this loop.%|"
    # "Scalable vectorization is not supported for all element types found in this loop.%|"
    # "The target does not provide maximum vscale value for safe distance analysis.%|"
    # "Max legal vector width too small, scalable vectorization unfeasible.%|"
    # "loop not vectorized: the scalable user-specified vectorization width for outer-loop vectorization "
    # "cannot be used because the target does not support scalable vectors.%)", [], [{
  Vectors whose length is known only at run time (SVE, RISC-V V) cannot be used for this loop. Fixed
  widths, such as NEON's, are still considered.}]>;

def ScalableVectorizationDisabled : LLVMRemark<"ScalableVectorizationDisabled", Analysis,
    "Scalable vectorization is explicitly disabled", [],
  "A pragma with a fixed width, or the processor's tuning, rules out scalable vectors. Fixed widths are still considered.">;

def VectorMixedPrecision : LLVMRemark<"VectorMixedPrecision", Analysis,
    "floating point conversion changes vector width. Mixed floating point precision requires an up/down cast "
    # "that will negatively impact performance.", [], [{
  A float is widened to double and the result stored as float, which halves the lanes and adds
  conversions. The usual cause is a literal such as 0.5, or sqrt in place of sqrtf.}]> {
  let Weight = Cause;
  let Headline = "float values are computed as double here, which halves the lanes of each vector";
  let Remedies = [InC<Remedy<"write the literals as floats (0.5f) and call the float functions (sqrtf)",
                         "single precision is enough for the intermediate results">>];
}

def VectorizationCodeSize : LLVMRemark<"VectorizationCodeSize", Analysis,
    "Code-size may be reduced by not forcing vectorization, or by source-code modifications eliminating "
    # "the need for runtime checks (e.g., adding 'restrict').", [],
  "A pragma forced a vector loop with overlap checks and a scalar fallback into a function that is optimized for size."> {
  let Remedies = [InC<Remedy<"declare the pointer parameters `restrict`", "the arrays do not overlap", [], "restrict">>];
}

def VectorizationDead : LLVMRemark<"VectorizationDead", Analysis,
    "Created vector loop never executes due to insufficient trip count.", [],
  "The trip count is known to be below width times interleave count, so only the scalar loop will run."> {
  let Versions = [22];
  let Weight = Cause;
  let Remedies = [InClang<Remedy<"lower vectorize_width or interleave_count in the loop's pragma">>];
}

// The cost model's refusals.
let Weight = Cause in {

def CantReorderFPOps : LLVMRemark<"CantReorderFPOps", Analysis,
    "loop not vectorized: cannot prove it is safe to reorder floating-point operations", [], [{
  The loop accumulates a floating-point sum or product. A vector loop keeps one partial result in
  each lane, which changes the order of the operations and so the rounding. Until that is allowed,
  each iteration waits for the one before it. Allow it for this loop alone: -ffast-math also gives up
  infinities and NaNs everywhere.}]> {
  let Preamble = "not vectorized: ";
  let Tags = ["loop", "vectorize", "float"];
  let Headline = "not vectorized: this floating-point reduction may not be reordered";
  let Remedies = [
    InClang<Remedy<"put `#pragma clang fp reassociate(on)` at the start of the loop's body",
           "a result that is rounded differently is acceptable", [], "reassociate">>,
    InC<Remedy<"compile this file with -fassociative-math -fno-signed-zeros",
           "different rounding, and a lost sign of zero, are acceptable in the whole file",
           ["-fassociative-math", "-fno-signed-zeros"]>>,
    RustPartialSums];
}

def CantReorderMemOps : LLVMRemark<"CantReorderMemOps", Analysis,
    "loop not vectorized: cannot prove it is safe to reorder memory operations", [], [{
  The loop's arrays may overlap, and checking that at run time would cost more than vectorizing
  gains: there are too many pairs of them, or too few iterations.}]> {
  let Preamble = "not vectorized: ";
  let Tags = ["loop", "vectorize", "alias"];
  let Headline = "not vectorized: its arrays may overlap, and checking them at run time would cost too much";
  let Remedies = [InC<Remedy<"declare the pointer parameters `restrict`", "the arrays do not overlap", [], "restrict">>,
                  Given<"disjoint", InClang<Remedy<"put `#pragma clang loop vectorize(assume_safety)` before the loop",
                         "no iteration touches memory that another writes, or that it has itself written through another pointer", [], "loop-pragma:vectorize(assume_safety)">>>];
}

def TooManyMemoryRuntimeChecks : LLVMRemark<"TooManyMemoryRuntimeChecks", Analysis,
    "loop not vectorized: too many memory checks needed", [],
  "Each array that is written must be checked against each other one, and this loop needs over 128 such checks."> {
  let Preamble = "loop not vectorized: ";
  let Versions = [22];
  let Tags = ["loop", "vectorize", "alias"];
  let Remedies = CantReorderMemOps.Remedies;
}

def LowTripCount : LLVMRemark<"LowTripCount", Analysis,
    "loop not vectorized: loop trip count is too low, avoiding vectorization", [],
  "The loop is known, or shown by a profile, to run too few iterations to pay for a masked vector body."> {
  let Preamble = "loop not vectorized: ";
  let Remedies = [Remedy<"swap the loops of the nest, so that the long one is innermost", "their order does not matter">];
}

def SingleIterationLoop : LLVMRemark<"SingleIterationLoop", Analysis,
    "loop not vectorized: loop trip count is one, irrelevant for vectorization", [],
  "The loop runs once, so there is nothing to put in a second lane."> {
  let Preamble = "loop not vectorized: ";
  let Weight = Info;
}

def TripCountWrapped : LLVMRemark<"TripCountWrapped", Analysis,
    "loop not vectorized: backedge-taken count is -1, loop trip count wrapped to 0", [],
  "The counter runs through every value of its type, so the trip count does not fit in that type."> {
  let Preamble = "loop not vectorized: ";
  let Versions = [20, 21, 22];
  let Remedies = [Remedy<"count with a wider type">];
}

def UnknownLoopCountComplexCFG : LLVMRemark<"UnknownLoopCountComplexCFG", Analysis,
    "loop not vectorized: unable to calculate the loop count due to complex control flow", [], [{
  No scalar remainder loop is allowed, because the function is optimized for size or the loop is
  expected to be short, and the trip count is not a constant that the width divides. Control flow is
  seldom the cause, whatever the message says.}]> {
  let Preamble = "not vectorized: ";
  let Headline = "not vectorized: it would need a remainder loop, which code that is optimized for size, or a short loop, may not have";
  let Remedies = [InClang<Remedy<Force, "larger code is acceptable", [], "loop-pragma:vectorize(enable)">>];
}

def NoTailLoopWithOptForSize : LLVMRemark<"NoTailLoopWithOptForSize", Analysis,
    "loop not vectorized: cannot optimize for size and vectorize at the same time. Enable vectorization of this loop "
    # "with '#pragma clang loop vectorize(enable)' when compiling with -Os/-Oz", [], [{
  The trip count is not a multiple of the width, and no scalar remainder loop is allowed. That is so
  at -Os, in code that a profile shows to be cold, and at any level for fewer than 16 iterations.}]> {
  let Preamble = "not vectorized: ";
  let Headline = "not vectorized: it would need a remainder loop, which code that is optimized for size, or a short loop, may not have";
  let Remedies = [InClang<Remedy<Force, "larger code is acceptable", [], "loop-pragma:vectorize(enable)">>];
}

def CantVersionLoopWithOptForSize : LLVMRemark<"CantVersionLoopWithOptForSize", Analysis,
    "loop not vectorized: runtime %{Checks} checks needed. Enable vectorization of this loop "
    # "%(with '#pragma clang loop vectorize(enable)' when%|without such check by%) compiling with -Os/-Oz",
    [RemarkArg<"Checks", "string", "pointer (overlap), SCEV (overflow) or stride == 1">], [{
  The vector loop would need run-time checks and a scalar fallback, and that second copy is not
  allowed: at -Os, in code that a profile shows to be cold, and at any level for a loop of fewer than
  16 iterations.}]> {
  let Preamble = "not vectorized: ";
  let Headline = "not vectorized: it needs run-time %{Checks} checks, which code that is optimized for size, or a short loop, may not have";
  let Remedies = [InC<RemedyIf<"Checks", "pointer", "declare the pointer parameters `restrict`", "the arrays do not overlap", [], "restrict">>,
                  Given<"for-size", InClang<Remedy<"compile this file with -O2", "larger code is acceptable", ["-O2"]>>>];
}

def CantVersionLoopWithDivergentTarget : LLVMRemark<"CantVersionLoopWithDivergentTarget", Analysis,
    "loop not vectorized: runtime pointer checks needed. Not enabled for divergent target", [],
  "The arrays may overlap, and on a GPU a run-time check could send the threads of one group different ways."> {
  let Preamble = "loop not vectorized: ";
  let Remedies = [InC<Remedy<"declare the pointer parameters `restrict`", "the arrays do not overlap", [], "restrict">>];
}

def ConditionalStore : LLVMRemark<"ConditionalStore", Analysis,
    "loop not vectorized: store that is conditionally executed prevents vectorization", [],
  "The loop stores under a condition, and -mllvm -enable-cond-stores-vec=false forbids vectorizing that."> {
  let Preamble = "loop not vectorized: ";
  let Versions = [18, 19];
}

def NoImplicitFloat : LLVMRemark<"NoImplicitFloat", Analysis,
    "loop not vectorized: loop not vectorized due to NoImplicitFloat attribute", [],
  "The function may not touch vector registers on its own accord (-mno-implicit-float), as is usual in kernels."> {
  let Preamble = "not vectorized: ";
  let Headline = "not vectorized: -mno-implicit-float forbids vector registers";
}

def UnsafeFP : LLVMRemark<"UnsafeFP", Analysis, "loop not vectorized: loop not vectorized due to unsafe FP support.", [],
  "The target's vector unit does not follow IEEE 754, as 32-bit NEON flushes subnormals, and the loop uses floating point."> {
  let Preamble = "not vectorized: ";
  let Headline = "not vectorized: the target's vector floating point is not IEEE 754";
  let Remedies = [InClang<Remedy<Force, "subnormal numbers may be taken as zero", [], "loop-pragma:vectorize(enable)">>];
}

}

}

// Interleaving is decided after the width. The remark is an analysis if the loop is vectorized, and
// missed if it is left alone.
multiclass Interleaving<string name, string message, string explanation, list<int> versions = [18, 19, 20, 21, 22]> {
  let Pass = "loop-vectorize", OtherPasses = [""], Scope = Region, Family = "vectorize", Decides = false,
      Weight = Info, Tags = ["loop", "vectorize", "noise"], Versions = versions in {
    def "" : LLVMRemark<name, Missed, message, [], explanation # " The loop is not vectorized either.">;
    def Vectorized : LLVMRemark<name # "/Vectorized", Analysis, message, [], explanation # " The loop is still vectorized.">;
  }
}

defm InterleavingNotBeneficial : Interleaving<"InterleavingNotBeneficial",
  "the cost-model indicates that interleaving is not beneficial",
  "Running several iterations side by side would gain nothing: the body is large, short of registers, or runs few times.">;
defm InterleavingNotBeneficialAndDisabled : Interleaving<"InterleavingNotBeneficialAndDisabled",
  "the cost-model indicates that interleaving is not beneficial and is explicitly disabled or interleave count is set to 1",
  "Interleaving is turned off, by a pragma or by -fno-unroll-loops, and would gain nothing anyway.">;
defm InterleavingBeneficialButDisabled : Interleaving<"InterleavingBeneficialButDisabled",
  "the cost-model indicates that interleaving is beneficial but is explicitly disabled or interleave count is set to 1",
  "Interleaving would hide latency here, but a pragma or -fno-unroll-loops turns it off.">;
defm InterleavingAvoided : Interleaving<"InterleavingAvoided",
  "Ignoring UserIC, because interleaving was avoided up front",
  "The pragma's interleave count is ignored, because an earlier check ruled out any change to the loop's shape.">;
defm InterleavingUnsafe : Interleaving<"InterleavingUnsafe",
  "Ignoring user-specified interleave count due to possibly unsafe dependencies in the loop.",
  "The pragma's interleave count is ignored, because it might span a dependence between iterations.", [22]>;
defm HistogramPreventsScalarInterleaving : Interleaving<"HistogramPreventsScalarInterleaving",
  "Unable to interleave without vectorization due to constraints on the order of histogram operations",
  "Updates such as count[key[i]]++ must keep their order, which interleaved scalar code would not.", [20, 21, 22]>;
defm InterleaveEarlyExitDisabled : Interleaving<"InterleaveEarlyExitDisabled",
  "Interleaving not supported for loops with uncountable early exits",
  "A loop that can exit early takes one vector at a time, whatever its pragma asks for.", [21]>;
