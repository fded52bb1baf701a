// The inliners.

include "whyopt/Remedies.td"

defvar Callee = RemarkArg<"Callee", "function", "the function that is called">;
defvar Caller = RemarkArg<"Caller", "function", "the function that has the call">;
defvar Cost = RemarkArg<"Cost", "i32", "the callee's size at this call, about 5 an instruction, less bonuses">;
defvar Threshold = RemarkArg<"Threshold", "i32", "the cost below which this call is inlined">;
defvar Reason = RemarkArg<"Reason", "string">;

// The call's inline chain, from the innermost frame outward.
defvar Frame = "%{Frame}:%{Line}:%{Column}%[.%{Disc}%]";
defvar CallSite = !strconcat("%[ at callsite ", Frame, "%*[ @ ", Frame, "%];%]");
defvar CallSiteArgs = [
  RemarkArg<"Frame", "function", "a function of the call's inline chain">,
  RemarkArg<"Line", "u32", "the call's line, counted from that function's first">,
  RemarkArg<"Column", "u32">,
  RemarkArg<"Disc", "u32", "the discriminator, which tells apart blocks on one line">];

let Pass = "*inline", Family = "inline", Anchor = AnchorCall, Tags = ["inline"] in {

def Inlined : LLVMRemark<"Inlined", Passed,
    !strconcat("'%{Callee}' inlined into '%{Caller}'%[%[ to match profiling context%] with ",
               "(cost=%{Cost}, threshold=%{Threshold})%[: %{Reason}%]%]", CallSite),
    [Callee, Caller, Cost, Threshold, Reason] # CallSiteArgs, [{
  The callee's body replaced the call, because its cost was below the threshold. A cost near -15000
  is the bonus for the last call of a static function, which then disappears. A cost just under the
  threshold is fragile: a small edit to the callee can turn it into a call again.}]> {
  let Anchor = AnchorInlined;
  let Headline = "%{Callee} is inlined%[ (cost %{Cost}, threshold %{Threshold})%]";
}

def AlwaysInline : LLVMRemark<"AlwaysInline", Passed,
    !strconcat("'%{Callee}' inlined into '%{Caller}'%[ to match profiling context%]%[ with (cost=always)%]",
               "%[: %{Reason}%]", CallSite),
    [Callee, Caller, Reason] # CallSiteArgs, [{
  The call was inlined without weighing its size: the callee is always_inline or empty, the caller
  is marked flatten, or a profile shows the gain to be worth it. The intrinsics in the compiler's
  own headers all arrive this way.}]> {
  let Anchor = AnchorInlined;
  let Headline = "%{Callee} is always inlined%[ (%{Reason})%]";
}

def TooCostly : LLVMRemark<"TooCostly", Missed,
    "'%{Callee}' not inlined into '%{Caller}' because too costly to inline "
    # "(cost=%{Cost}, threshold=%{Threshold})%[: %{Reason}%]",
    [Callee, Caller, Cost, Threshold, Reason], [{
  The callee would add more code than this call is allowed. The threshold starts at 225 for -O2,
  250 for -O3 and 50 for -Os, is 325 for a function declared inline, and falls to 45 or less for a
  call that seems cold. It matters when the call is frequent and the path that usually runs is
  short, or when the call is all that keeps a loop from being vectorized. It does not matter for a
  callee that spends its time in loops of its own.}]> {
  let Weight = Cause;
  let Headline = "%{Callee} is not inlined into %{Caller}: its cost, %{Cost}, is not below the threshold, %{Threshold}";
  let Notes = [Note<"Callee", "%{Callee} is defined here">];
  let Remedies = [
    Given<"own-callee", InC<Remedy<"mark %{Callee} `__attribute__((always_inline))`",
           "the call costs more than a copy of %{Callee} in each caller", [], "always-inline">>>,
    RustInlineAlways,
    RaiseInlineLimit,
    Given<"own-callee", InC<Remedy<"move the rare paths of %{Callee} into a noinline function, so that the rest costs less than %{Threshold}",
           "most calls take a short path">>>];
}

def NeverInline : LLVMRemark<"NeverInline", Missed,
    "'%{Callee}' not inlined into '%{Caller}' because it should never be inlined (cost=never)%[: %{Reason}%]",
    [Callee, Caller, Reason], [{
  Something other than size forbids inlining, so no threshold will change it. The reason says what:
  an attribute (-O0 and -fno-inline put noinline on every function), a definition that the linker or
  loader may replace, different target features or sanitizers on the two functions, or a construct
  that cannot be copied into a caller, such as recursion, va_start, setjmp or a computed goto.}]> {
  let Weight = Cause;
  let Headline = "%{Callee} cannot be inlined into %{Caller}%[: %{Reason}%]";
  let Notes = [Note<"Callee", "%{Callee} is defined here">];
  let Remedies = [
    Given<"own-callee", InC<RemedyIf<"Reason", "noinline function", "remove noinline from %{Callee}",
             "the attribute is not there for a profiler, a benchmark or the stack's size", [], "remove-noinline">>>,
    If<"Reason", "noinline function", RustAllowInlining>,
    InClang<RemedyIf<"Reason", "noinline call site", "remove `[[clang::noinline]]` from this call",
             "nothing depends on this call having its own frame">>,
    InClang<RemedyIf<"Reason", "optnone", "remove optnone, or `#pragma clang optimize off`, from %{Caller}",
             "it is left from debugging">>,
    Given<"own-callee", InC<RemedyIf<"Reason", "interposable", "make %{Callee} static or hidden, and not weak",
             "no other object or library overrides it">>>,
    RemedyIf<"Reason", "conflicting attributes",
             "give %{Caller} the target and sanitizer attributes that %{Callee} has",
             "%{Caller} runs only on processors with those features">,
    Given<"own-callee", RemedyIf<"Reason", "too much stack", "move the large locals of %{Callee} into a buffer that its caller passes in">>,
    RemedyIf<"Reason", "recursive", "rewrite the recursion as a loop, or test for its base case before the recursive call">,
    Given<"own-callee", RemedyIf<"Reason", "dynamic alloca", "give the variable-length array in %{Callee} a fixed size",
             "its length has a small bound">>,
    RemedyIf<"Reason", "varargs", "call a variant of %{Callee} that has fixed parameters">];
}

def NoDefinition : LLVMRemark<"NoDefinition", Missed,
    "%{Callee} will not be inlined into %{Caller} because its definition is unavailable",
    [Callee, Caller], [{
  The callee is only declared in this module. Besides the call itself, the optimizer must assume
  that it reads and writes all memory that it could reach. For a function of libc or of another
  shared library this is normal, and link-time optimization does not change it.}]> {
  let Weight = Symptom;
  let Headline = "%{Callee} is not inlined: it is defined in another file or library";
  let Remedies = [
    Given<"own-callee", InClang<Remedy<"define %{Callee} in a header, or build both files with -flto=thin",
           "%{Callee} is small, and is your own code rather than a shared library's">>>,
    RustInline, Given<"own-callee", RustLinkTime>];
}

def NotInlined : LLVMRemark<"NotInlined", Missed,
    "'%{Callee}' is not %(inlined%|AlwaysInline%) into '%{Caller}': %{Reason}", [Callee, Caller, Reason], [{
  Inlining was chosen, or demanded by always_inline, but copying the body failed. The usual reasons
  are different exception personalities or garbage collectors in the two functions, and operand
  bundles on the call that the inliner cannot carry over.}]> {
  let Weight = Cause;
  let Headline = "inlining %{Callee} into %{Caller} failed: %{Reason}";
}

def IncreaseCostInOtherContexts : LLVMRemark<"IncreaseCostInOtherContexts", Missed,
    "Not inlining. Cost of inlining '%{Callee}' increases the cost of inlining '%{Caller}' in other contexts",
    [Callee, Caller], [{
  The call is cheap enough, but would make the caller too large to be inlined into its own callers,
  so the choice is put off until that has happened. Only -mllvm -inline-deferral turns this on.}]> {
  let Headline = "inlining %{Callee} is put off, to keep %{Caller} small enough to inline";
}

}

let Pass = "inline-cost", Family = "inline", Decides = false, Anchor = AnchorCall, Tags = ["inline"],
    Weight = Symptom in {

def UninlinablePattern : LLVMRemark<"NeverInline/Pattern", Missed,
    "%{Callee} has uninlinable pattern (%{InlineResult}) and cost is not fully computed",
    [Callee, RemarkArg<"InlineResult", "string", "the construct">], [{
  While it added up the callee's cost, the inliner met a construct that it never copies, and stopped.
  The verdict, llvm/NeverInline, follows with the same reason.}]>;

def RecursiveStack : LLVMRemark<"NeverInline/Stack", Missed,
    "%{Callee} is %{InlineResult}. Cost is not fully computed", [Callee, RemarkArg<"InlineResult", "string">], [{
  The caller is recursive and the callee has more than 1 KB of locals, which inlining would add to
  every level of the recursion. The verdict, llvm/NeverInline, follows with the same reason.}]>;

}

defvar Inputs = "%{Callee}%{Features}";
defvar InputArgs = [Callee, RemarkArg<"Features", "string", "the model's inputs and its answer, run together">];

let Pass = "inline-ml", Anchor = AnchorNone, Tags = ["inline", "noise"], Weight = Info in {

def InliningSuccess : LLVMRemark<"InliningSuccess", Passed, Inputs, InputArgs,
  "The learned inlining policy (-mllvm -enable-ml-inliner) advised inlining this call, and it was done.">;
def InliningSuccessWithCalleeDeleted : LLVMRemark<"InliningSuccessWithCalleeDeleted", Passed, Inputs, InputArgs,
  "The learned inlining policy advised inlining the callee's last call, so the callee was removed too.">;
def InliningAttemptedAndUnsuccessful : LLVMRemark<"InliningAttemptedAndUnsuccessful", Missed, Inputs, InputArgs,
  "The learned inlining policy advised inlining this call, but copying the body failed.">;
def InliningNotAttempted : LLVMRemark<"IniningNotAttempted", Missed, Inputs, InputArgs,
  "The learned inlining policy advised against inlining this call. The name is misspelt in LLVM.">;
def ForceStop : LLVMRemark<"ForceStop", Missed, "Won't attempt inlining because module size grew too much.", [], [{
  The module has doubled in size under the learned inlining policy, which now declines all that is
  not mandatory. -mllvm -ml-advisor-size-increase-threshold sets the factor.}]>;

}

// Partial inlining copies a callee's early-exit test into its callers, and leaves the rest a call.
let Pass = "partial-inlining", Anchor = AnchorCall, Tags = ["inline"], Weight = Info in {

def PartiallyInlined : LLVMRemark<"PartiallyInlined", Passed,
    "%(Partially inlined into at least one caller%|%{Callee} partially inlined into %{Caller}%)", [Callee, Caller], [{
  The callee's entry test was inlined, and the rest of it outlined into a function that is called
  only when the test fails. The pass runs with -mllvm -enable-partial-inlining.}]> {
  let Anchor = AnchorInlined;
}

def CanBePartiallyInlined : LLVMRemark<"CanBePartiallyInlined", Analysis,
    "%{Callee} can be partially inlined into %{Caller} with cost=%{Cost} (threshold=%{Threshold})",
    [Callee, Caller, Cost, Threshold],
  "What is left of the callee after outlining is cheap enough for this call. llvm/PartiallyInlined follows.">;

def PartialTooCostly : LLVMRemark<"PartialInlining/TooCostly", Analysis,
    "%{Callee} not partially inlined into %{Caller} because too costly to inline (cost=%{Cost}, threshold=%{Threshold})",
    [Callee, Caller, Cost, Threshold],
  "Even with its cold part outlined, the callee costs more than this call's threshold."> {
  let RemarkName = "TooCostly";
}

def PartialSavingsTooSmall : LLVMRemark<"PartialInlining/SavingsTooSmall", Analysis,
    "%{Callee} inline cost-savings smaller than %{Cost}", [Callee, Cost],
  "A cold region is too small a share of the callee, under a tenth by default, to be worth outlining."> {
  let RemarkName = "TooCostly";
}

def PartialAlwaysInline : LLVMRemark<"PartialInlining/AlwaysInline", Analysis,
    "%{Callee} should always be fully inlined, not partially", [Callee],
  "The callee is left to the ordinary inliner, which must inline all of it."> {
  let RemarkName = "AlwaysInline";
}

def PartialNeverInline : LLVMRemark<"PartialInlining/NeverInline", Missed,
    "%{Callee} not partially inlined into %{Caller} because it should never be inlined (cost=never)", [Callee, Caller],
  "What forbids inlining the callee, as llvm/NeverInline reports it, forbids inlining a part of it too."> {
  let RemarkName = "NeverInline";
}

def PartialExtractFailed : LLVMRemark<"PartialInlining/ExtractFailed", Missed,
    "Failed to extract region at block %{Block}", [RemarkArg<"Block", "value">], [{
  The cold region could not be made a function of its own, as when it holds a landing pad or
  va_start, so the callee stays whole.}]> {
  let RemarkName = "ExtractFailed";
  let Anchor = AnchorInstruction;
}

def MultiExitRegion : LLVMRemark<"MultiExitRegion", Missed,
    "Region dominated by %{Block} has more than one region exit edge.", [RemarkArg<"Block", "string">],
  "A cold region is outlined only if it rejoins the function at one place, and this one does at several."> {
  let Anchor = AnchorInstruction;
}

def OutlineRegionTooSmall : LLVMRemark<"OutlineRegionTooSmall", Analysis,
    "%{Function} not partially inlined into callers (Original Size = %{OutlinedRegionOriginalSize}, "
    # "Size of call sequence to outlined function = %{NewSize})",
    [RemarkArg<"Function", "function">, RemarkArg<"OutlinedRegionOriginalSize", "i64">, RemarkArg<"NewSize", "i64">],
  "Calling the outlined part would take more code than the part itself, so nothing would shrink."> {
  let Scope = Function;
  let Anchor = AnchorFunction;
}

def OutliningCallcostTooHigh : LLVMRemark<"OutliningCallcostTooHigh", Analysis,
    "%{Callee} not partially inlined into %{Caller} runtime overhead (overhead=%{Overhead}, savings=%{Savings}) "
    # "of making the outlined call is too high",
    [Callee, Caller, RemarkArg<"Overhead", "u32">, RemarkArg<"Savings", "u32">],
  "The outlined part runs so often that calling it would cost more than the call that is saved.">;

}
