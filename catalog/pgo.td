// Profile-guided optimization: counters, samples and heap profiles.

include "whyopt/Remedies.td"

defvar Count = RemarkArg<"Count", "u64", "the profile's count">;
defvar Hash = RemarkArg<"target md5sum", "u64", "the hash by which the profile names the function">;
defvar Callee = RemarkArg<"Callee", "function">;
defvar Caller = RemarkArg<"Caller", "function">;
defvar Target = [RemarkArg<"TargetFunction", "function">, RemarkArg<"Reason", "string">];
defvar Refresh = Remedy<"collect the profile again from the present sources">;

let Pass = "pgo-icall-prom", Anchor = AnchorCall, Tags = ["pgo", "call", "devirtualize"] in {

def Promoted : LLVMRemark<"Promoted", Passed,
    "Promote indirect call to %{DirectCallee} with count %{Count} out of %{TotalCount}"
    # "%[, sink %{SinkCount} instruction(s) and compare %{NumVTables} vtable(s): {%{VTable}%*[, %{VTable}%]}%]",
    [RemarkArg<"DirectCallee", "function">, Count, RemarkArg<"TotalCount", "u64">, RemarkArg<"SinkCount", "i32">,
     RemarkArg<"NumVTables", "string">, RemarkArg<"VTable", "function">], [{
  Most calls here went to one function. The pointer is now compared with it and, if equal, it is
  called directly, which lets it be inlined. Other targets still take the indirect call.}]> {
  let OtherPasses = ["sample-profile"];
  let Headline = "%{Count} of %{TotalCount} calls go to %{DirectCallee}, which is now tested for and called directly";
}

def UnableToFindTarget : LLVMRemark<"UnableToFindTarget", Missed,
    "Cannot promote indirect call: target with md5sum %{target md5sum} not found%[ (count=%{Count})%]", [Hash, Count],
  "The profile shows a usual target for this call, but this module has no such function: it is in another file, or was renamed."> {
  let Weight = Cause;
  let Headline = "this indirect call has a usual target, but that is not in this module";
  let Remedies = [InClang<Remedy<"build with -flto=thin, which imports the target", "it is linked statically">>, Refresh];
}

def NoTargetDef : LLVMRemark<"NoTargetDef", Missed,
    "Do not promote indirect call: target with md5sum %{target md5sum} definition not available (count=%{Count})", [Hash, Count],
  "The call's usual target is only declared here. It could not be inlined, so testing for it would gain little."> {
  let Versions = [22];
  let Remedies = [InClang<Remedy<"build with -flto=thin, which imports the target", "it is linked statically">>];
}

def UnableToPromote : LLVMRemark<"UnableToPromote", Missed,
    "Cannot promote indirect call to %{TargetFunction} %(with count of %{Count}%|(count=%{Count})%): %{Reason}", Target # [Count],
  "The call's usual target has another signature than the call. The pointer was cast, or the profile is of older code."> {
  let Weight = Cause;
  let Remedies = [Remedy<"give %{TargetFunction} exactly the type of the pointer that it is called through">, Refresh];
}

def UserOptions : LLVMRemark<"UserOptions", Missed, " Not promote: User options", [],
  "-mllvm -icp-call-only or -icp-invoke-only, both for debugging the compiler, excludes this call."> {
  let Weight = Info;
}

}

def MemOpOptimized : LLVMRemark<"memopt-opt", Passed, "optimized %{Memop} with count %{Count} out of %{Total} for %{Versions} versions",
    [RemarkArg<"Memop", "string">, Count, RemarkArg<"Total", "u64">, RemarkArg<"Versions", "u32">],
  "This memcpy, memset or memcmp usually has one of a few sizes. Each of those now has inline code, behind a test of the size."> {
  let Pass = "pgo-memop-opt";
  let Anchor = AnchorCall;
  let Tags = ["pgo", "memory"];
}

def MisExpect : LLVMRemark<"misexpect", Passed,
    "Potential performance regression from use of the llvm.expect intrinsic: Annotation was correct on "
    # "%{Percent}%% (%{Correct} / %{Total}) of profiled executions.",
    [RemarkArg<"Percent", "f64">, RemarkArg<"Correct", "u64">, RemarkArg<"Total", "u64">], [{
  The profile contradicts a __builtin_expect or likely attribute. A build without the profile believes
  the hint, and treats the other path as cold: out of line, and with little inlining. LLVM files this
  as passed.}]> {
  let Pass = "misexpect";
  let Tags = ["pgo", "branch"];
  let Weight = Cause;
  let Headline = "this branch's hint is right only %{Percent}%% of the time";
  let Remedies = [Remedy<"remove or reverse the hint", "the profile's workload is typical">];
}

let Pass = "pgo-instrumentation", Tags = ["pgo"] in {

def BranchProbability : LLVMRemark<"pgo-instrumentation", Passed,
  "%{Condition} is true with probability : %{Fraction} = %{Percent}%% (total count : %{Count})",
  [RemarkArg<"Condition", "string", "the predicate, type and class of operand">, RemarkArg<"Fraction", "string">, RemarkArg<"Percent", "f64">, Count],
  "How often a branch was taken in the profile, as -mllvm -pgo-emit-branch-prob asks.">;

def BlockCountMismatch : LLVMRemark<"bfi-verify/Block", Analysis, "BB %{Block} Count=%{Count} BFI_Count=%{Count}%[ (%{Change})%]",
  [RemarkArg<"Block", "string">, RemarkArg<"Count", "u64", "as measured, then as derived">, RemarkArg<"Change", "string">],
  "A block's measured count differs from the one that branch weights give, which later passes use (-mllvm -pgo-verify-bfi).">;

def FunctionCountMismatch : LLVMRemark<"bfi-verify/Function", Analysis,
  "In Func %{Function}: Num_of_BB=%{Count}, Num_of_non_zerovalue_BB=%{Count}, Num_of_mis_matching_BB=%{Count}",
  [RemarkArg<"Function", "function">, RemarkArg<"Count", "u32", "all blocks, those that ran, those that differ">],
  "How many of a function's blocks have a derived count that differs from the measured one (-mllvm -pgo-verify-bfi).">;

}

// Contextual profiles count a function once for each chain of callers.
let Pass = "ctx-instr-lower", Scope = Function, Tags = ["pgo", "noise"], Weight = Info in {

def Entrypoint : LLVMRemark<"Entrypoint", Passed, "", [], "The function is instrumented as the root of a tree of calling contexts.">;
def RegularFunction : LLVMRemark<"RegularFunction", Passed, "", [], "The function is instrumented to count into its caller's context.">;
def ContextSkip : LLVMRemark<"ContextProfile/Skip", Missed, "Function doesn't have instrumentation, skipping", [],
  "The function has no counters, as when it is marked no_profile_instrument_function, so is absent from the contextual profile."> {
  let RemarkName = "Skip";
}

}

// Sampled profiles.
let Tags = ["pgo"] in {

def AppliedSamples : LLVMRemark<"AppliedSamples", Analysis,
    "Applied %{NumSamples} samples from profile (%(offset: %{LineOffset}%[.%{Discriminator}%]%|"
    # "ProbeId=%{ProbeId}%[.%{Discriminator}%], Factor=%{Factor}, OriginalSamples=%{OriginalSamples}%))",
    [RemarkArg<"NumSamples", "u64">, RemarkArg<"LineOffset", "u32", "from the function's first line">, RemarkArg<"Discriminator", "u32">,
     RemarkArg<"ProbeId", "u32">, RemarkArg<"Factor", "f32">, RemarkArg<"OriginalSamples", "u64">],
  "A line of the sampled profile found its instruction. Hot code that lacks these remarks has changed since it was sampled."> {
  let Pass = "sample-profile-impl";
  let OtherPasses = ["sample-profile"];
  let Layer = Both;
  let Tags = ["pgo", "noise"];
}

def PopularDest : LLVMRemark<"PopularDest", Passed, "most popular destination for conditional branches at %{CondBranchesLoc}",
    [RemarkArg<"CondBranchesLoc", "string">], "By the samples, the branch at the given place most often comes here."> {
  let Pass = "sample-profile";
  let Tags = ["pgo", "branch"];
}

}

let Pass = "*sample-profile-inline", Anchor = AnchorCall, Tags = ["pgo", "inline"] in {

def InlineAttempt : LLVMRemark<"InlineAttempt", Analysis, "previous inlining reattempted for %(hotness%|size%): '%{Callee}' into '%{Caller}'",
  [Callee, Caller], "The call was inlined in the binary that was sampled, and is tried again so that those samples fit.">;
def NotInline : LLVMRemark<"NotInline", Analysis, "previous inlining not repeated: '%{Callee}' into '%{Caller}'", [Callee, Caller],
  "The call was inlined in the binary that was sampled, but is too cold to be now. Its samples go to the callee's own profile.">;
def InlineFail : LLVMRemark<"InlineFail", Analysis, "incompatible inlining", [],
  "The call was inlined in the binary that was sampled, but an attribute or a construct in the callee now forbids that.">;

}

// Control height reduction tests several one-sided branches at once, and copies their hot path.

class Heights<string name, string message, string explanation> : LLVMRemark<name, Missed, message, [], explanation> {
  let Tags = ["pgo", "branch", "noise"];
  let Weight = Info;
}

let Pass = "chr" in {

def CHR : LLVMRemark<"CHR", Passed, "Merged %{NumCHRedBranches} branches or selects", [RemarkArg<"NumCHRedBranches", "u64">],
  "Branches that nearly always go one way are tested together, before a copy of the code that has none of them."> {
  let Tags = ["pgo", "branch"];
}
def CHRStats : LLVMRemark<"Stats", Passed,
    "%{Function} Reduced the number of branches in hot paths by %{NumBranchesDelta} (static) and %{WeightedNumBranchesDelta} (weighted by PGO count)",
    [RemarkArg<"Function", "function">, RemarkArg<"NumBranchesDelta", "u64">, RemarkArg<"WeightedNumBranchesDelta", "u64">],
  "The branches that merging took off the function's hot paths, and how many runs of them that saves in the profile."> {
  let Scope = Function;
  let Anchor = AnchorFunction;
  let Tags = ["pgo", "branch"];
}
def BranchNotBiased : Heights<"BranchNotBiased", "Branch not biased",
  "The branch goes its usual way under 99% of the time, so is not merged with others. It may be one that mispredicts.">;
def SelectNotBiased : Heights<"SelectNotBiased", "Select not biased",
  "The conditional move picks its usual side under 99% of the time, so is not merged with others.">;
def DropUnhoistableSelect : Heights<"DropUnhoistableSelect", "Dropped unhoistable select",
  "The condition needs a load or a call that cannot be moved up to the merged test.">;
def DropSelectUnhoistableBranch : Heights<"DropSelectUnhoistableBranch", "Dropped select due to unhoistable branch",
  "The block's branch cannot be tested before this conditional move, so the branch is merged and the move is not.">;
def SplitScopeFromOuter : Heights<"SplitScopeFromOuter",
  "Split scope from outer due to unhoistable branch/select and/or lack of common condition values",
  "These conditions cannot be computed as early as the enclosing ones, or share no input with them, so get their own test.">;
def SplitScopeFromPrev : Heights<"SplitScopeFromPrev",
  "Split scope from previous due to unhoistable branch/select and/or lack of common condition values",
  "These conditions cannot be computed as early as the preceding ones, or share no input with them, so get their own test.">;
def DropScope : Heights<"DropScopeWithOneBranchOrSelect", "Drop scope with < %{CHRMergeThreshold} biased branch(es) or select(s)",
  "There are too few one-sided branches here to merge."> {
  let Args = [RemarkArg<"CHRMergeThreshold", "u32">];
}
def DupThresholdReached : Heights<"DupThresholdReached", "Reached the duplication threshold for the region",
  "Merging for the enclosing regions has already copied this code three times, so it is not copied again.">;

}

// Heap profiles (-fmemory-profile-use) tell the allocator which allocations are cold.

defvar Allocation = RemarkArg<"AllocationCall", "value">;
defvar Attribute = RemarkArg<"Attribute", "string", "cold, notcold or hot">;
defvar Frames = RemarkArg<"Frames", "u64">;

let Anchor = AnchorCall, Tags = ["pgo", "memory"], Weight = Info in {

def MemProfUse : LLVMRemark<"MemProfUse", Passed,
    "%(%{CallSite} in function %{Caller} matched callsite with%|%{AllocationCall} in function %{Caller} matched alloc context "
    # "with alloc type %{Attribute} total size %{Size} full context id %{Context}%) frame count %{Frames}",
    [RemarkArg<"CallSite", "value">, Allocation, Caller, Attribute, RemarkArg<"Size", "u64">, RemarkArg<"Context", "u64">, Frames],
  "This allocation, or this call on the way to one, was found in the heap profile."> {
  let Pass = "memprof";
  let Versions = [22];
}

let Pass = "memprof-context-disambiguation" in {

def MemprofAttribute : LLVMRemark<"MemprofAttribute", Passed,
    "%{AllocationCall} in %(clone%|function%) %{Caller} marked with memprof allocation attribute %{Attribute}", [Allocation, Caller, Attribute],
  "All chains of callers that reach this allocation use its memory alike, so it can call an operator new that takes the hint."> {
  let OtherPasses = ["memory-profile-info"];
}
def MemprofClone : LLVMRemark<"MemprofClone", Passed, "created clone %(decl %{Decl}%|alias %{Alias}%|%{NewFunction}%)",
    [RemarkArg<"NewFunction", "function">, RemarkArg<"Decl", "function">, RemarkArg<"Alias", "function">],
  "The function leads to cold allocations for some callers and not for others, so each group gets a copy of it."> {
  let Scope = Function;
  let Anchor = AnchorFunction;
}
def MemprofCall : LLVMRemark<"MemprofCall", Passed, "%{Call} in clone %{Caller} %[promoted and %]assigned to call function clone %{Callee}",
  [RemarkArg<"Call", "value">, Caller, Callee], "The call now goes to the copy of the callee whose allocation hints suit this caller.">;

let Versions = [22] in {

def MemprofUnableToFindTarget : LLVMRemark<"Memprof/UnableToFindTarget", Missed,
    "Memprof cannot promote indirect call: target with md5sum %{target md5sum} not found", [Hash],
  "A chain of callers runs through this indirect call, whose target was not imported, so allocations below it get no hint of their own."> {
  let RemarkName = "UnableToFindTarget";
}
def MemprofUnableToPromote : LLVMRemark<"Memprof/UnableToPromote", Missed,
    "Memprof cannot promote indirect call to %{TargetFunction} with count of %{TotalCount}: %{Reason}", Target # [RemarkArg<"TotalCount", "u64">],
  "A chain of callers runs through this indirect call, whose target has another signature, so it cannot be sent to a copy."> {
  let RemarkName = "UnableToPromote";
}

}

}

}
