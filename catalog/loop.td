// Loop passes other than the vectorizer and the unroller.

include "whyopt/Remedies.td"

let Scope = Region, Tags = ["loop"] in {

let Pass = "loop-delete" in {

def Invariant : LLVMRemark<"Invariant", Passed, "Loop deleted because it is invariant", [], [{
  The loop has no side effect, and whatever it computes is unused or has a closed form. In a
  benchmark this means that nothing is being measured.}]>;

def NeverExecutes : LLVMRemark<"NeverExecutes", Passed, "Loop deleted because it never executes", [],
  "The condition that guards the loop is always false here, usually because a constant was inlined into it.">;

}

def Flattened : LLVMRemark<"Flattened", Passed, "Flattened into outer loop", [],
  "Two nested loops that index by i * n + j became one long loop. The pass runs with -mllvm -enable-loop-flatten."> {
  let Pass = "loop-flatten";
}

}

def Prefetched : LLVMRemark<"Prefetched", Passed, "prefetched memory access", [],
  "This access strides further than the processor's own prefetcher follows, so a prefetch was put some iterations ahead of it."> {
  let Pass = "loop-data-prefetch";
  let Anchor = AnchorMemory;
  let Tags = ["loop", "memory"];
}

// Loops that are a library function in disguise.

defvar InFunction = RemarkArg<"Function", "function">;
defvar Copier = RemarkArg<"Inst", "string", "what copies: a load and store, or a memcpy">;
defvar Replacement = [RemarkArg<"NewFunction", "value", "the intrinsic that is called">,
                      RemarkArg<"FromBlock", "string", "the block that had the store">,
                      RemarkArg<"ToBlock", "string", "the block that has the call">];

class NotHoisted<string name, string explanation> : LLVMRemark<name, Missed,
    "%{Inst} in %{Function} function will not be hoisted: %{Reason}", [Copier, InFunction, RemarkArg<"Reason", "string">], explanation> {
  let Anchor = AnchorMemory;
  let Weight = Symptom;
}

defvar CopyExplicitly = [InC<Remedy<"call memcpy or memmove yourself", "no iteration reads what an earlier one wrote">>];

let Pass = "loop-idiom", Family = "idiom", Tags = ["loop", "idiom", "memory"] in {

def ProcessLoopStridedStore : LLVMRemark<"ProcessLoopStridedStore", Passed,
    "Transformed loop-strided store in %{Function} function into a call to %{NewFunction}() intrinsic%[%{FromBlock}%{ToBlock}%]",
    [InFunction] # Replacement, [{
  The loop filled consecutive memory with one value, which a call to memset now does. That is a gain
  for long runs, but for a few bytes the call costs more than the loop did.}]> {
  let Anchor = AnchorCall;
  let Headline = "this loop's store became a call to memset";
}

def ProcessLoopStoreOfLoopLoad : LLVMRemark<"ProcessLoopStoreOfLoopLoad", Passed,
    "Formed a call to %{NewFunction}() intrinsic from %{Inst} instruction in %{Function} function%[%{FromBlock}%{ToBlock}%]",
    [Copier, InFunction] # Replacement, [{
  The loop copied one array to another, which a call to memcpy or memmove now does. That is a gain
  for long runs, but for a few bytes the call costs more than the loop did.}]> {
  let Anchor = AnchorCall;
  let Headline = "this copying loop became a call to %{NewFunction}";
}

def StrLenIdiom : LLVMRemark<"recognizeAndInsertStrLen", Passed, "Transformed %{Idiom} loop idiom", [RemarkArg<"Idiom", "string", "strlen or wcslen">],
  "The loop searched for a string's terminator, which the library now does many bytes at a time."> {
  let Versions = [21, 22];
  let Scope = Region;
  let Anchor = AnchorLoop;
}

def LoopMayAccessStore : NotHoisted<"LoopMayAccessStore", [{
  The loop looks like a memcpy, but its source, or another of its accesses, may overlap the
  destination. The vectorizer may still handle it, with a run-time check.}]> {
  let Headline = "this copy is not a memcpy: other accesses in the loop may overlap its destination";
  let Remedies = CopyExplicitly;
}

def LoopMayAccessLoad : NotHoisted<"LoopMayAccessLoad",
  "The loop looks like a memcpy, but one of its other stores or calls may write to the source."> {
  let Headline = "this copy is not a memcpy: the loop may write to its source";
  let Remedies = CopyExplicitly;
}

def SizeStrideUnequal : NotHoisted<"SizeStrideUnequal",
  "Each iteration copies a block, but the blocks are not back to back, so one long memcpy cannot replace them."> {
  let Weight = Info;
}

}

// Distribution splits a loop so that the part without dependences can be vectorized. It runs only
// on loops with #pragma clang loop distribute(enable), or with -mllvm -enable-loop-distribute.

class NotDistributedBecause<string name, string message, string explanation>
    : LLVMRemark<name, Analysis, "loop not distributed: " # message, [], explanation> {
  let Weight = Symptom;
}

let Pass = "loop-distribute", OtherPasses = [""], Scope = Region, Family = "distribute", Tags = ["loop", "distribute"] in {

def Distribute : LLVMRemark<"Distribute", Passed, "distributed loop", [],
  "The loop was split into several that run one after another, so that those with no dependence can be vectorized.">;
def NotDistributed : LLVMRemark<"NotDistributed", Missed,
  "loop not distributed: use -Rpass-analysis=loop-distribute for more info", [],
  "The verdict on a loop that was to be split. The analysis remark beside it has the reason.">;
def DistributionFailed : LLVMRemark<"DistributionFailed", Failed,
    "loop not distributed: failed explicitly specified loop distribution", [],
  "The warning that goes with llvm/NotDistributed when a pragma asked for the split. LLVM gives it no name."> {
  let RemarkName = "*";
}

def MultipleExitBlocks : NotDistributedBecause<"MultipleExitBlocks", "multiple exit blocks",
  "All parts of a split loop must run the same iterations, which a break or return prevents.">;
def NotLoopSimplifyForm : NotDistributedBecause<"NotLoopSimplifyForm", "loop is not in loop-simplify form",
  "The loop lacks a single entry or a single back edge, as after a computed goto.">;
def NotBottomTested : NotDistributedBecause<"NotBottomTested", "loop is not bottom tested",
  "The loop's test is too large to have been moved to its end, and only loops of that shape are split.">;
def MemOpsCanBeVectorized : NotDistributedBecause<"MemOpsCanBeVectorized", "memory operations are safe for vectorization",
  "No dependence through memory stands in the vectorizer's way, so there is nothing to split off. The pragma can go.">;
def NoUnsafeDeps : NotDistributedBecause<"NoUnsafeDeps", "no unsafe dependences to isolate",
  "What blocks the vectorizer is not a known dependence but, for example, a call or an address that cannot be analyzed.">;
def CantIsolateUnsafeDeps : NotDistributedBecause<"CantIsolateUnsafeDeps", "cannot isolate unsafe dependencies",
  "Every statement is part of the dependence cycle, or lies between its accesses, so no part would be free of it."> {
  let Remedies = [Remedy<"move the independent statements before or after all those of the dependence", "their order does not matter">];
}
def TooManySCEVRuntimeChecks : NotDistributedBecause<"TooManySCEVRuntimeChecks", "too many SCEV run-time checks needed.\n",
  "The split is valid only if many narrow indices do not wrap, and checking them all would cost too much."> {
  let Remedies = [InC<Remedy<"use size_t or ptrdiff_t for the counter and the indices", "no index relies on wrapping">>];
}
def HeuristicDisabled : NotDistributedBecause<"HeuristicDisabled", "distribution heuristic disabled",
  "The loop carries llvm.loop.disable_nonforced, so only a pragma of its own can have it split.">;
def RuntimeCheckWithConvergent : NotDistributedBecause<"RuntimeCheckWithConvergent", "may not insert runtime check with convergent operation",
  "The split needs a run-time check, and a GPU barrier in the loop cannot be put under one.">;

}

// Versioning for LICM runs with -mllvm -enable-loop-versioning-licm, or through opt.

defvar RuntimeChecks = RemarkArg<"RuntimeChecks", "u32">;

let Pass = "loop-versioning-licm", Scope = Region, Tags = ["loop", "hoist", "alias"], Weight = Info in {

def IsLegalForVersioning : LLVMRemark<"IsLegalForVersioning", Passed,
  " Versioned loop for LICM. Number of runtime checks we had to insert %{RuntimeChecks}", [RuntimeChecks],
  "The loop has a second copy, taken when its pointers do not overlap, in which invariant accesses can be hoisted.">;
def IllegalLoopStruct : LLVMRemark<"IllegalLoopStruct", Missed, " Unsafe Loop structure", [],
  "Only an innermost, counted loop with one exit, at most two levels deep, is given a no-overlap copy.">;
def IllegalLoopInst : LLVMRemark<"IllegalLoopInst", Missed, " Unsafe Loop Instruction", [],
  "The loop has a call or a volatile access, or no invariant access that a no-overlap copy could hoist.">;
def IllegalLoopMemoryAccess : LLVMRemark<"IllegalLoopMemoryAccess", Missed, " Unsafe Loop memory access", [],
  "The loop's pointers are known to overlap, or known not to, so a run-time check would tell nothing new.">;
def RuntimeCheck : LLVMRemark<"RuntimeCheck", Missed, "Number of runtime checks %{RuntimeChecks} exceeds threshold %{Threshold}",
  [RuntimeChecks, RemarkArg<"Threshold", "u32">], "A no-overlap copy of the loop would need more pointer comparisons than it is worth.">;
def InvariantThreshold : LLVMRemark<"InvariantThreshold", Missed,
  "Invariant load & store %{LoadAndStoreCounter} are less then defined threshold %{Threshold}",
  [RemarkArg<"LoadAndStoreCounter", "u32", "the percentage of accesses that are invariant">, RemarkArg<"Threshold", "f32">],
  "Too small a share of the loop's accesses could be hoisted to pay for a second copy of it.">;

}

// Counting loops in hardware, on targets such as Armv8.1-M and PowerPC.

class NoHardwareLoop<string name, string message, string explanation>
    : LLVMRemark<name, Analysis, "hardware-loop not created: " # message, [], explanation>;

let Pass = "hardware-loops", Scope = Region, Tags = ["loop"] in {

def HWLoopNested : NoHardwareLoop<"HWLoopNested", "nested hardware-loops not supported",
  "A loop inside this one already uses the target's one loop counter.">;
def HWLoopCannotAnalyze : NoHardwareLoop<"HWLoopCannotAnalyze", "cannot analyze loop, irreducible control flow",
  "The loop holds a cycle that can be entered at two places, as a goto or Duff's device makes.">;
def HWLoopNotProfitable : NoHardwareLoop<"HWLoopNotProfitable", "it's not profitable to create a hardware-loop",
  "The target declines to use its loop counter, typically because the loop is very short or has a call that overwrites it.">;
def HWLoopNoCandidate : NoHardwareLoop<"HWLoopNoCandidate", "loop is not a candidate",
  "No exit that every iteration reaches has a count that is known beforehand and fits the counter.">;
def HWLoopNotSafe : NoHardwareLoop<"HWLoopNotSafe", "could not safely create a loop count expression",
  "Computing the trip count before the loop would take an operation that may trap, such as a division.">;

}

// A pragma that is still on its loop at the end of the pipeline. These are warnings: -Wpass-failed.

class Unfulfilled<string name, string participle, string tag, string explanation> : LLVMRemark<name, Failed,
    "loop not " # participle # ": the optimizer was unable to perform the requested transformation; the transformation "
    # "might be disabled or specified as part of an unsupported transformation ordering", [], explanation> {
  let Pass = "transform-warning";
  let Scope = Region;
  let Family = tag;
  let Decides = false;
  let Tags = ["loop", tag];
  let Headline = "not " # participle # ", although a pragma asks for it";
}

def FailedRequestedVectorization : Unfulfilled<"FailedRequestedVectorization", "vectorized", "vectorize",
  "A pragma overrides the cost model but not legality. The vectorizer's analysis remarks on this loop say what forbids it.">;
def FailedRequestedInterleaving : Unfulfilled<"FailedRequestedInterleaving", "interleaved", "vectorize",
  "Interleaving has the same conditions as vectorizing. The vectorizer's analysis remarks on this loop say which one fails.">;
def FailedRequestedUnrolling : Unfulfilled<"FailedRequestedUnrolling", "unrolled", "unroll",
  "Usually the pragma asks for full unrolling and the trip count is not a constant, or the result would be too large."> {
  let Remedies = [InClang<Remedy<"make the bound a constant, or ask for a fixed factor with `#pragma unroll N`">>];
}
def FailedRequestedUnrollAndJamming : Unfulfilled<"FailedRequestedUnrollAndJamming", "unroll-and-jammed", "unroll-and-jam",
  "The pass is off unless -mllvm -enable-unroll-and-jam is given, and needs one inner loop whose trip count does not vary.">;
def FailedRequestedDistribution : Unfulfilled<"FailedRequestedDistribution", "distributed", "distribute",
  "The loop could not be split. The analysis remark of loop-distribute on this loop says why.">;
