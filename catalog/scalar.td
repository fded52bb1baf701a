// Calls, branches and other straight-line IR.

include "whyopt/Remedies.td"

let Pass = "tailcallelim", Anchor = AnchorCall, Tags = ["call"] in {

def TailCallRecursion : LLVMRemark<"tailcall-recursion", Passed, "transforming tail recursion into loop", [],
  "The function's call to itself became a jump to its start, so it takes no more stack. Its frames will not show in a backtrace.">;

def TailCallReadNone : LLVMRemark<"tailcall-readnone", Passed, "marked as tail call candidate (readnone)", [],
  "The callee reads no memory, so cannot need the caller's frame. The call becomes a jump only if it is also the last thing done."> {
  let Tags = ["call", "noise"];
}

}

def SimplifyLibCalls : LLVMRemark<"simplify-libcalls", Passed, "folded strlen(select) to select of constants", [],
  "The argument of strlen is one of two literals, so the call became a choice between their lengths."> {
  let Pass = "instcombine";
  let Anchor = AnchorCall;
  let Tags = ["call"];
}

def ReplacedJumpTableWithSwitch : LLVMRemark<"ReplacedJumpTableWithSwitch", Passed, "expanded indirect call into switch", [],
  "A call through a small constant table of functions became a switch over direct calls, which can be inlined."> {
  let Pass = "jump-table-to-switch";
  let Anchor = AnchorCall;
  let Tags = ["call", "devirtualize"];
}

def Reproducer : LLVMRemark<"Reproducer", Passed, "%{module}", [RemarkArg<"module", "string", "IR text">],
  "IR that restates each comparison which constraint elimination removed, for checking that pass with a prover."> {
  let Pass = "constraint-elimination";
  let Scope = Function;
  let Anchor = AnchorFunction;
  let Tags = ["noise"];
}

def MatrixLowered : LLVMRemark<"matrix-lowered", Passed,
    "Lowered with %{NumStores} stores, %{NumLoads} loads, %{NumComputeOps} compute ops, %{NumExposedTransposes} exposed transposes"
    # "%[,\nadditionally %{NumStores} stores, %{NumLoads} loads, %{NumFPOps} compute ops are shared with other expressions%]\n%{Expression}",
    [RemarkArg<"NumStores", "u32">, RemarkArg<"NumLoads", "u32">, RemarkArg<"NumComputeOps", "u32">,
     RemarkArg<"NumExposedTransposes", "u32">, RemarkArg<"NumFPOps", "u32">, RemarkArg<"Expression", "string">], [{
  What an expression of matrix types (-fenable-matrix) costs in vector operations. An exposed
  transpose is one that could not be folded into a multiplication, and is done with shuffles.}]> {
  let Pass = "lower-matrix-intrinsics";
  let Tags = ["vectorize"];
}

def AutoreleasePoolElimination : LLVMRemark<"AutoreleasePoolElimination", Passed, "eliminated empty autorelease pool pair", [],
  "Nothing inside this Objective-C @autoreleasepool can autorelease an object, so the pool is not set up."> {
  let Pass = "objc-arc-opts";
  let Versions = [22];
  let Anchor = AnchorCall;
  let Tags = ["call"];
}

// Jump threading for state machines: -mllvm -enable-dfa-jump-thread.
let Pass = "dfa-jump-threading", Tags = ["branch"], Weight = Info in {

def JumpThreaded : LLVMRemark<"JumpThreaded", Passed, "Switch statement jump-threaded.", [],
  "Each case of a state machine's switch now jumps straight to the next state's code, without going through the switch.">;
def SwitchNotPredictable : LLVMRemark<"SwitchNotPredictable", Missed, "Switch instruction is not predictable.", [],
  "The switch is not in a loop, or the paths back to it do not set its variable to constants, so the next case is not known.">;
def NonDuplicatableInst : LLVMRemark<"NonDuplicatableInst", Missed, "Contains non-duplicatable instructions.", [],
  "Threading copies the blocks between two states, and one has a noduplicate call or a computed goto.">;
def ConvergentInst : LLVMRemark<"ConvergentInst", Missed, "Contains %(convergent instructions%|instructions with invalid cost%).", [],
  "Threading copies the blocks between two states, and one has a GPU barrier or an operation that the target cannot cost.">;
def NotProfitable : LLVMRemark<"NotProfitable", Missed,
    "%(Duplication cost exceeds the cost threshold (cost=%{Cost}, threshold=%{Threshold}).%|"
    # "Too much instructions will be cloned.%|Too much blocks with outer uses.%)",
    [RemarkArg<"Cost", "i64">, RemarkArg<"Threshold", "u32">],
  "Too much code lies between setting the next state and the switch, and each state would need its own copy of it."> {
  let Remedies = [InC<Remedy<"move the work that all states share, after the switch, into a noinline function">>];
}
def MaxPathLengthReached : LLVMRemark<"MaxPathLengthReached", Analysis,
  "Exploration stopped after visiting MaxPathLength=%{MaxPathLength} blocks.", [RemarkArg<"MaxPathLength", "u32">],
  "A path from one state to the next has more blocks than the pass follows (-mllvm -dfa-max-path-length), and is not threaded.">;

}

// Conditional moves against branches. AArch64's out-of-order cores run this pass at -O3.

defvar SelectCosts = [RemarkArg<"BranchCost", "f64", "cycles, mispredictions included">, RemarkArg<"SelectCost", "f64", "cycles">];

class Select<string name, RemarkOutcome outcome, string message, list<RemarkArg> args, string explanation>
    : LLVMRemark<"SelectOpti/" # name, outcome, message, args, explanation> {
  let Pass = "select-optimize";
  let Tags = !if(!eq(outcome, Passed), ["branch"], ["branch", "noise"]);
  let Weight = Info;
}

def SelectPredictable : Select<"Predictable", Passed, "Converted to branch because of highly predictable branch. ", [],
  "The condition nearly always goes one way, so a branch, which need not wait for it, replaces the conditional move.">;
def SelectColdOperand : Select<"ColdOperand", Passed, "Converted to branch because of expensive cold operand.", [],
  "One side is costly and seldom chosen. With a branch it is computed only then.">;
def SelectLatchGroup : Select<"LatchGroup", Passed, "Converted to branch because select group in the latch block is big.", [],
  "Several conditional moves at the end of the loop share a condition, and one branch replaces them all."> {
  let Versions = [22];
}
def SelectShorterPath : Select<"ShorterPath", Passed,
  "Profitable to convert to branch (loop analysis). BranchCost=%{BranchCost}, SelectCost=%{SelectCost}. ", SelectCosts,
  "The conditional move is on the loop's critical path, and a branch is estimated to be faster. On random data it will not be."> {
  let Remedies = [InClang<Remedy<"wrap the condition in __builtin_unpredictable", "it follows no pattern">>];
}
def SelectCheaper : Select<"SelectCheaper", Missed,
  "Select is more profitable (loop analysis). BranchCost=%{BranchCost}, SelectCost=%{SelectCost}. ", SelectCosts,
  "With its expected mispredictions a branch would be slower, so the conditional move stays.">;
def SelectColdBlock : Select<"ColdBlock", Missed, "Not converted to branch because of cold basic block. ", [],
  "The code seldom runs, so keeps the conditional move, which is smaller.">;
def SelectUnpredictable : Select<"Unpredictable", Missed, "Not converted to branch because of unpredictable branch. ", [],
  "The condition is marked __builtin_unpredictable, so the conditional move stays.">;
def SelectNoGain : Select<"NoGain", Missed, "Not profitable to convert to branch (base heuristic).", [],
  "Nothing shows the condition to be one-sided, so the conditional move stays. This is the default outside inner loops.">;
def SelectNoWeights : Select<"NoWeights", Missed,
  "Profile data available but missing branch-weights metadata for select instruction. ", [],
  "The function has a profile, but an earlier pass made this conditional move without counts, so its bias is unknown.">;
def SelectInvalidCost : Select<"InvalidCost", Missed,
  "Invalid instruction cost preventing analysis and optimization of the inner-most loop containing this instruction. ", [],
  "The target knows no latency for this instruction, so all conditional moves of its loop stay.">;
def SelectLoopGain : Select<"LoopGain", Missed,
  "No select conversion in the loop due to %(no reduction of loop's critical path. %|negative gradient gain. %|"
  # "small reduction of loop's critical path. Gain=%{Gain}, RelativeGain=%{RelativeGain}%%. %|"
  # "small gradient gain. GradientGain=%{GradientGain}%%. %)",
  [RemarkArg<"Gain", "f64", "cycles">, RemarkArg<"RelativeGain", "f64", "percent">, RemarkArg<"GradientGain", "f64", "percent">],
  "Branches would shorten the loop's longest chain of dependent instructions too little, so its conditional moves stay.">;
