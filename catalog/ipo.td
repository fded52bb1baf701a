// Passes over a whole module or program: arguments, outlining, virtual calls and coroutines.

include "whyopt/Remedies.td"

defvar Parameter = [RemarkArg<"ArgName", "string", "empty where the compiler discards names">, RemarkArg<"ArgIndex", "u32", "from 0">];

let Versions = [22], Scope = Function, Tags = ["call"] in {

def ArgumentRemoved : LLVMRemark<"ArgumentRemoved", Passed, "eliminating argument %{ArgName}(%{ArgIndex})", Parameter, [{
  All callers of the function are known, and it does not use this parameter, or always gets the same
  constant. Its machine signature now differs from the source's, which matters to a tracer that
  reads arguments from registers.}]> {
  let Pass = "deadargelim";
  let OtherPasses = ["argpromotion"];
  let Versions = [20, 21, 22];
}

def ReturnValueRemoved : LLVMRemark<"ReturnValueRemoved", Passed, "removing return value %{Index}",
    [RemarkArg<"Index", "u32", "the field of a result that is returned in parts">],
  "All callers of the function are known and none uses this result, so it is no longer computed."> {
  let Pass = "deadargelim";
  let Versions = [20, 21, 22];
}

def ArgumentPromoted : LLVMRemark<"ArgumentPromoted", Passed, "promoting argument %{ArgName}(%{ArgIndex}) to pass by value", Parameter,
  "The function only reads a few values through this pointer. Callers now pass those, and can keep the object in registers."> {
  let Pass = "argpromotion";
  let Versions = [20, 21, 22];
}

}

def DeadFunction : LLVMRemark<"deadfunction", Passed, "%{Function} not added to the combined module ", [RemarkArg<"Function", "function">],
  "At the link, nothing that is kept refers to this function, so it is dropped without being compiled."> {
  let Pass = "lto";
  let Scope = Module;
  let Tags = ["size"];
}

let Pass = "*attributor", OtherPasses = ["openmp-opt"] in {

def HeapToStack : LLVMRemark<"HeapToStack", Passed, "Moving memory allocation from the heap to the stack.", [],
  "A small allocation never outlives the function, so is now a local array and its free is gone."> {
  let Anchor = AnchorCall;
  let Tags = ["memory"];
}

def FixedPoint : LLVMRemark<"FixedPoint", Missed, "Attributor did not reach a fixpoint after %{Iterations} iterations.",
    [RemarkArg<"Iterations", "u32">],
  "Deduction across functions ran out of rounds, and gave up the facts that were still open. The code is correct, but may be slower."> {
  let Scope = Module;
  let Anchor = AnchorNone;
  let Weight = Info;
  let Tags = ["call"];
  let Remedies = [InClang<Remedy<"raise -mllvm -attributor-max-iterations, or -openmp-opt-max-iterations for OpenMP">>];
}

}

// Outlining.

def HotColdSplit : LLVMRemark<"HotColdSplit", Passed, "%{Original} split cold code into %{Split}",
    [RemarkArg<"Original", "function">, RemarkArg<"Split", "function">],
  "A region that seldom runs became a function of its own, so that the hot code lies closer together in the cache."> {
  let Pass = "hotcoldsplit";
  let Anchor = AnchorNone;
  let Tags = ["outline"];
}

def ExtractFailed : LLVMRemark<"ExtractFailed", Missed, "Failed to extract region at block %{Block}", [RemarkArg<"Block", "value">],
  "A cold region could not be made a function of its own, as when it holds a landing pad or va_start, and stays in place."> {
  let Pass = "hotcoldsplit";
  let Tags = ["outline"];
  let Weight = Info;
}

defvar Regions = [RemarkArg<"Regions", "u32">, RemarkArg<"DebugLoc", "string", "where each region starts">];

let Pass = "iroutliner", Anchor = AnchorNone, Tags = ["outline", "size"], Weight = Info in {

def Outlined : LLVMRemark<"Outlined", Passed,
  "outlined %{Regions} regions with decrease of %{Benefit} instructions at locations %{DebugLoc}%*[ %{DebugLoc}%]",
  Regions # [RemarkArg<"Benefit", "i64">], "Like stretches of IR were replaced by calls to one function, for size (-mllvm -ir-outliner).">;

def WouldNotDecreaseSize : LLVMRemark<"WouldNotDecreaseSize", Missed,
  "did not outline %{Regions} regions due to estimated increase of %{InstructionIncrease} instructions at locations %{DebugLoc}%*[ %{DebugLoc}%]",
  Regions # [RemarkArg<"InstructionIncrease", "i64">], "These stretches of IR are alike, but passing their inputs and results would take more code than sharing saves.">;

}

// Virtual calls, with -flto -fwhole-program-vtables.

defvar Method = RemarkArg<"FunctionName", "function">;

class Devirtualization<string name, string explanation> : LLVMRemark<name, Passed,
    "%{Optimization}: devirtualized a call to %{FunctionName}", [RemarkArg<"Optimization", "string">, Method], explanation> {
  let Anchor = AnchorCall;
}

let Pass = "wholeprogramdevirt", Tags = ["call", "devirtualize"] in {

def Devirtualized : LLVMRemark<"Devirtualized", Passed, "devirtualized %{FunctionName}", [Method],
  "At least one virtual call to this method is now direct, or replaced by its result. Each such call has a remark of its own."> {
  let Scope = Function;
  let Anchor = AnchorFunction;
}
def SingleImpl : Devirtualization<"single-impl", "The program has one implementation of the method, so the call is direct and can be inlined.">;
def UniformRetVal : Devirtualization<"uniform-ret-val", "Every implementation returns the same constant, which replaces the call.">;
def UniqueRetVal : Devirtualization<"unique-ret-val",
  "One class answers differently from all others, so the call became a comparison of the vtable's address.">;
def VirtualConstProp : Devirtualization<"virtual-const-prop",
  "Each implementation returns a constant, which is now stored beside its vtable and loaded in place of the call.">;
def VirtualConstPropBit : Devirtualization<"virtual-const-prop-1-bit",
  "Each implementation returns a constant boolean, which is now a bit beside its vtable and tested in place of the call.">;
def BranchFunnel : Devirtualization<"branch-funnel",
  "With retpolines an indirect call is slow, so this one goes through comparisons of the vtable's address and direct jumps.">;

}

// Coroutines.

defvar Coroutines = [RemarkArg<"callee", "function", "the coroutine">, RemarkArg<"caller", "function">];
defvar FrameArgs = [RemarkArg<"frame_size", "u64", "bytes">, RemarkArg<"align", "u64">];

let Tags = ["coroutine", "memory"] in {

def CoroSplit : LLVMRemark<"CoroSplit", Passed, "Split '%{function}' (frame_size=%{frame_size}, align=%{align})",
    [RemarkArg<"function", "function">] # FrameArgs, [{
  The coroutine became start, resume and destroy functions. Its frame holds every local that lives
  across a suspension, and is allocated for each call unless that is elided.}]> {
  let Pass = "coro-split";
  let Scope = Function;
  let Anchor = AnchorFunction;
  let Headline = "the coroutine's frame takes %{frame_size} bytes";
}

let Pass = "coro-elide", Family = "elide-frame", Anchor = AnchorCall in {

def CoroElide : LLVMRemark<"CoroElide", Passed, "'%{callee}' elided in '%{caller}' (frame_size=%{frame_size}, align=%{align})",
  Coroutines # FrameArgs, "The coroutine is destroyed before its caller returns, so its frame is on the caller's stack, not the heap.">;

def CoroNotElided : LLVMRemark<"CoroElide/Missed", Missed,
    "'%{callee}' not elided in '%{caller}' (frame_size=%(%{frame_size}, align=%{align}%|unknown, align=unknown%))", Coroutines # FrameArgs, [{
  The coroutine's frame is allocated on the heap, because the optimizer cannot see it destroyed on
  every path out of the caller: its handle escapes, or its owner's destructor was not inlined.}]> {
  let Weight = Cause;
  let Headline = "the frame of coroutine %{callee} is allocated on the heap%[ (%{frame_size} bytes)%]";
  let Remedies = [InCxx<Remedy<"keep the coroutine's owner in a local variable, and define its destructor in the header">>,
                  InCxx<Remedy<"give the promise type an operator new that reuses frames">>];
}

}

let Pass = "coro-annotation-elide", Family = "elide-frame", Anchor = AnchorCall, Versions = [22] in {

def CoroAnnotationElide : LLVMRemark<"CoroAnnotationElide", Passed, "'%{callee}' elided in '%{caller}'%[ (block_freq: %{block_freq})%]",
  Coroutines # [RemarkArg<"block_freq", "u64">],
  "The task type is marked coro_await_elidable and is awaited at once, so its frame is part of the caller's frame."> {
  let Versions = [20, 21, 22];
}

def CoroAnnotationNotElided : LLVMRemark<"CoroAnnotationElide/Missed", Missed,
    "'%{callee}' not elided in '%{caller}' (caller_presplit=%{caller_presplit}, elide_safe_attr=%{elide_safe_attr})",
    Coroutines # [RemarkArg<"caller_presplit", "bool", "the caller is a coroutine">, RemarkArg<"elide_safe_attr", "bool", "the call is awaited at once">],
  "A frame becomes part of its caller's only when the caller is a coroutine that awaits the call in the same expression."> {
  let Remedies = [InCxx<Remedy<"write co_await directly on the call, without storing the task first">>];
  let Versions = [20, 21, 22];
}

def CoroAnnotationElideUnlikely : LLVMRemark<"CoroAnnotationElideUnlikely", Missed,
    "'%{callee}' not elided in '%{caller}' because of low frequency: %{block_freq} (threshold: %{min_freq})",
    Coroutines # [RemarkArg<"block_freq", "u64">, RemarkArg<"min_freq", "u64">],
  "The call seems rare, so its frame stays on the heap and does not enlarge the caller's on every call."> {
  let Remedies = [InCxx<Remedy<"mark the branch that leads to the call `[[likely]]`", "it is usually taken">>];
}

}

}
