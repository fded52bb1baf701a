// The x86-64 and AArch64 back ends, less register allocation.

include "whyopt/Remedies.td"

defvar Subject = RemarkArg<"Function", "function">;

// Sizes and listings.
let Layer = Machine, Scope = Function in {

def StackSize : LLVMRemark<"StackSize", Analysis, "%{NumStackBytes} stack bytes in function%[ '%{Function}'%]",
    [RemarkArg<"NumStackBytes", "u64">, Subject], [{
  The fixed part of the function's frame: locals in memory, spill slots and saved registers, with
  those of all that was inlined. It matters for deep recursion and for threads with small stacks.}]> {
  let Pass = "prologepilog";
  let Tags = ["stack", "noise"];
}

def StackLayout : LLVMRemark<"StackLayout", Analysis,
    "\nFunction: %{Function}%*[\nOffset: [SP%[+%]%{Offset}%[%[+%]%{ScalableOffset} x vscale%]], Type: %{Type}, Align: %{Align}, "
    # "Size: %[vscale x %]%{Size}%*[\n    %{DataLoc}%]%]",
    [Subject, RemarkArg<"Offset", "i64", "from the stack pointer on entry">, RemarkArg<"ScalableOffset", "i64">,
     RemarkArg<"Type", "string", "Variable, Spill, Protector, Fixed or VariableSized">, RemarkArg<"Align", "i64">,
     RemarkArg<"Size", "u64">, RemarkArg<"DataLoc", "string", "a variable in the slot, with -g">],
  "Each slot of the function's frame, and the variables that share it. It shows what makes a frame large."> {
  let Pass = "stack-frame-layout";
  let Tags = ["stack", "noise"];
}

def InstructionCount : LLVMRemark<"InstructionCount", Analysis, "%{NumInstructions} instructions in function",
    [RemarkArg<"NumInstructions", "u32">],
  "The function's machine instructions. Compared between two builds, it shows where code grew."> {
  let Pass = "asm-printer";
  let Tags = ["size", "noise"];
}

def InstructionMix : LLVMRemark<"InstructionMix", Analysis, "BasicBlock: %{BasicBlock}\n%*[%{Opcode}: %{Count}\n%]",
    [RemarkArg<"BasicBlock", "string">, RemarkArg<"Opcode", "string", "empty on x86 in LLVM 19">,
     RemarkArg<"Count", "u32", "under the key INST_ and the opcode">],
  "The machine instructions of one block, counted by opcode, the commonest first."> {
  let Pass = "asm-printer";
  let Scope = Region;
  let Anchor = AnchorNone;
  let Tags = ["size", "noise"];
}

}

class SizeChange<string name, string message, string prefix, string delta, list<RemarkArg> args, string explanation>
    : LLVMRemark<name, Analysis, "%{Pass}: " # message # " count changed from %{" # prefix # "InstrsBefore} to %{" # prefix # "InstrsAfter}; Delta: %{" # delta # "}",
        [RemarkArg<"Pass", "string">, RemarkArg<prefix # "InstrsBefore", "i64">, RemarkArg<prefix # "InstrsAfter", "i64">, RemarkArg<delta, "i64">] # args,
        explanation> {
  let Pass = "size-info";
  let Scope = Function;
  let Anchor = AnchorNone;
  let Tags = ["size", "noise"];
}

def IRSizeChange : SizeChange<"IRSizeChange", "IR instruction", "IR", "DeltaInstrCount", [],
  "How one of the code generator's IR passes changed the size of the module. Only -Rpass-analysis=size-info asks for it."> {
  let Scope = Module;
}
def FunctionIRSizeChange : SizeChange<"FunctionIRSizeChange", "Function: %{Function}: IR instruction", "IR", "DeltaInstrCount", [Subject],
  "How one of the code generator's IR passes changed the size of a function. Only -Rpass-analysis=size-info asks for it.">;
def FunctionMISizeChange : SizeChange<"FunctionMISizeChange", "Function: %{Function}: MI %(I%|i%)nstruction", "MI", "Delta", [Subject],
  "How one machine pass changed the size of a function. Only -Rpass-analysis=size-info asks for it."> {
  let Layer = Machine;
}

// Shrink-wrapping saves registers only on the paths that need them.
let Pass = "shrink-wrap", Layer = Machine, Scope = Function, Tags = ["stack"], Weight = Info in {

def UnsupportedIrreducibleCFG : LLVMRemark<"UnsupportedIrreducibleCFG", Missed, "Irreducible CFGs are not supported yet.", [], [{
  The function has a cycle with two entries, so it saves its registers on entry even for a path that
  needs none. That matters only if it usually returns at once.}]> {
  let Remedies = [InC<Remedy<"test for the early return in a small wrapper, and keep the rest noinline">>];
}
def UnsupportedEHFunclets : LLVMRemark<"UnsupportedEHFunclets", Missed, "EH Funclets are not supported yet.", [],
  "The function has Windows exception handlers, so it saves its registers on entry even for a path that needs none.">;

}

def CompareAndSwapLoop : LLVMRemark<"Passed", Passed,
    "A compare and swap loop was generated for an atomic %{Operation} operation at %{Scope} memory scope",
    [RemarkArg<"Operation", "string">, RemarkArg<"Scope", "string">], [{
  The target has no instruction for this atomic update, so it is retried until no other thread gets
  in between, which is slow under contention. On x86 that goes for floating point, min, max and nand,
  and for and, or and xor when their old value is used.}]> {
  let Pass = "atomic-expand";
  let Anchor = AnchorMemory;
  let Tags = ["atomic", "memory"];
  let Weight = Cause;
  let Headline = "this atomic %{Operation} is a compare-and-swap loop";
  let Remedies = [Remedy<"accumulate in each thread, and do the atomic update once", "no thread needs the value meanwhile">];
}

def CombinedInterleavedLoad : LLVMRemark<"CombinedInterleavedLoad", Passed, "Load interleaved combined with factor %{Factor}",
    [RemarkArg<"Factor", "u32">], "Vector loads whose lanes are then sorted by shuffles became one wide load, for AArch64's ld2 to ld4."> {
  let RemarkName = "Combined Interleaved Load";
  let Pass = "interleaved-load-combine";
  let Tags = ["vectorize", "memory"];
}

// Early if-conversion turns short branches into conditional moves. It is on for AArch64.

class Cycles<string key> { string Text = "%{" # key # "} cycle%[s%]"; }
defvar Limit = Cycles<"CritLimit">.Text;
defvar LimitArg = RemarkArg<"CritLimit", "u32", "half the cost of a misprediction">;
defvar Legs = [RemarkArg<"CondCycles", "u32">, RemarkArg<"ShortCycles", "u32">, RemarkArg<"LongCycles", "u32">, LimitArg];
defvar Exceeding = !strconcat("%[ exceeding the limit of ", Limit, "%]");

let Pass = "early-ifcvt", Layer = Machine, Family = "if-convert", Tags = ["branch"] in {

def IfConversion : LLVMRemark<"IfConversion", Passed,
  !strconcat("performing if-conversion on branch: the condition adds ", Cycles<"CondCycles">.Text, " to the critical path",
             "%[, and the short leg adds another ", Cycles<"ShortCycles">.Text, "%]%[, and the long leg adds another ",
             Cycles<"LongCycles">.Text, "%], each staying under the threshold of ", Limit, "."), Legs,
  "Both sides of the branch now run, and a conditional move picks the result, so there is nothing to mispredict.">;

let Weight = Symptom in {

def IfConversionLatency : LLVMRemark<"IfConversion/Latency", Missed,
  !strconcat("did not if-convert branch: the condition would add ", Cycles<"CondCycles">.Text, " to the critical path", Exceeding,
             "%[, and the short leg would add another ", Cycles<"ShortCycles">.Text, Exceeding, "%]",
             "%[, and the long leg would add another ", Cycles<"LongCycles">.Text, Exceeding, "%]."), Legs,
  "A conditional move would have to wait for a slow condition or operand, so the branch stays. That is a loss only if it often mispredicts.">;

def IfConversionThroughput : LLVMRemark<"IfConversion/Throughput", Missed,
  !strconcat("did not if-convert branch: the resulting critical path (", Cycles<"ResLength">.Text,
             ") would extend the shorter leg's critical path (", Cycles<"MinCrit">.Text, ") by more than the threshold of ", Limit,
             ", which cannot be hidden by available ILP."), [RemarkArg<"ResLength", "u32">, RemarkArg<"MinCrit", "u32">, LimitArg],
  "Running both sides would take more issue slots than are idle, so the branch stays. That is a loss only if it often mispredicts.">;

}

}

// The machine outliner shares repeated sequences of instructions. It is on for AArch64 at -Oz.

defvar Sequence = [RemarkArg<"Length", "u32">, RemarkArg<"NumOccurrences", "u64">];

let Pass = "machine-outliner", Layer = Machine, Anchor = AnchorNone, Tags = ["outline", "size"], Weight = Info in {

def OutlinedFunction : LLVMRemark<"OutlinedFunction", Passed,
  "Saved %{OutliningBenefit} bytes by outlining %{Length} instructions from %{NumOccurrences} locations. (Found at: %{StartLoc}%*[, %{StartLoc}%])",
  Sequence # [RemarkArg<"OutliningBenefit", "u32">, RemarkArg<"StartLoc", "string", "numbered in the compiler's keys">],
  "A repeated sequence became an OUTLINED_FUNCTION. Each use now costs a call, and a profile shows its time under that name."> {
  let Remedies = [InClang<Remedy<"compile hot files with -mno-outline", "larger code is acceptable", ["-mno-outline"]>>];
}

def NotOutliningCheaper : LLVMRemark<"NotOutliningCheaper", Missed,
  "Did not outline %{Length} instructions from %{NumOccurrences} locations. Bytes from outlining all occurrences (%{OutliningCost}) "
  # ">= Unoutlined instruction bytes (%{NotOutliningCost}) (Also found at: %{OtherStartLoc}%*[, %{OtherStartLoc}%])",
  Sequence # [RemarkArg<"OutliningCost", "u32">, RemarkArg<"NotOutliningCost", "u32">, RemarkArg<"OtherStartLoc", "string", "numbered in the compiler's keys">],
  "The sequence repeats, but is so short that the calls would take as many bytes as they save."> {
  let Tags = ["outline", "size", "noise"];
}

}

// Software pipelining overlaps iterations. AArch64 has it with -mllvm -aarch64-enable-pipeliner.
let Pass = "pipeliner", Layer = Machine, Scope = Region, Family = "pipeline", Tags = ["loop", "pipeline"], Weight = Info in {

def Pipelined : LLVMRemark<"schedule", Passed, "Pipelined succesfully!", [],
  "Each pass through the loop now does stages of several iterations, with a prologue and an epilogue around it.">;
def ScheduleFound : LLVMRemark<"schedule/Found", Analysis, "Schedule found with Initiation Interval: %{II}, MaxStageCount: %{MaxStageCount}",
  [RemarkArg<"II", "i32", "cycles from the start of one iteration to the next">, RemarkArg<"MaxStageCount", "u32">],
  "The best schedule that was found. With no stage beyond the first, nothing overlaps and the loop stays as it is.">;
def ScheduleNoOverlap : LLVMRemark<"schedule/NoOverlap", Analysis, "No need to pipeline - no overlapped iterations in schedule.", [],
  "One iteration already fits in the shortest interval that its dependences and the processor's units allow.">;
def ScheduleNotFound : LLVMRemark<"schedule/NotFound", Analysis, "%(Unable to find schedule%|Invalid Minimal Initiation Interval: 0%)", [],
  "No interval that was tried fits the loop's dependences and the processor's units, or the processor has no model of those.">;
def ScheduleTooLong : LLVMRemark<"schedule/IntervalTooLong", Analysis,
  "Minimal Initiation Interval too large: %{MII} > %{SwpMaxMii}.Refer to -pipeliner-max-mii.", [RemarkArg<"MII", "i32">, RemarkArg<"SwpMaxMii", "i32">],
  "An iteration takes so many cycles that overlapping would gain little, so no schedule is sought.">;
def ScheduleTooDeep : LLVMRemark<"schedule/TooManyStages", Analysis,
  "Too many stages in schedule: %{numStages} > %{SwpMaxStages}. Refer to -pipeliner-max-stages.",
  [RemarkArg<"numStages", "i32">, RemarkArg<"SwpMaxStages", "i32">],
  "So many iterations would be in flight that their registers, prologue and epilogue would cost too much.">;
def NotPipelined : LLVMRemark<"canPipelineLoop", Missed, "Failed to pipeline loop", [],
  "The verdict on a loop whose shape rules out pipelining. The analysis remark before it has the reason.">;
def PipelineBlocks : LLVMRemark<"canPipelineLoop/Blocks", Analysis, "Not a single basic block: %{NumBlocks}", [RemarkArg<"NumBlocks", "u32">],
  "Only a loop with no branch inside it is pipelined.">;
def PipelineDisabled : LLVMRemark<"canPipelineLoop/Disabled", Analysis, "Disabled by Pragma.", [],
  "The loop has `#pragma clang loop pipeline(disable)`.">;
def PipelineShape : LLVMRemark<"canPipelineLoop/Shape", Analysis,
  "%(The branch can't be understood%|The loop structure is not supported%|No loop preheader found%)", [],
  "The target cannot rewrite the loop's entry or its exit test, which it must do to add a prologue and an epilogue.">;
def PipelineStores : LLVMRemark<"canPipelineLoop/Stores", Analysis, "Too many store instructions in the loop: %{NumStores} > %{SwpMaxNumStores}.",
  [RemarkArg<"NumStores", "u32">, RemarkArg<"SwpMaxNumStores", "u32">], "Ordering this many stores against each other would take too long to compile."> {
  let Versions = [21, 22];
}

}

// AArch64's matrix extension.

defvar Between = "call from '%{Caller}' to '%{Callee}'";
defvar Parties = [RemarkArg<"Caller", "function">, RemarkArg<"Callee", "function">];
defvar ShareZA = [InC<Remedy<"inline the callee, or declare it `__arm_preserves(\"za\")`", "it is built for SME and leaves ZA alone">>];

class SMESave<string name, string save, string state, string explanation> : LLVMRemark<name, Analysis,
    "%(" # save # " of " # state # " emitted in '%{Caller}'%|call%[ to '%{Callee}'%] requires " # state # " save%)", Parties, explanation> {
  let Versions = [22];
  let Layer = Machine;
}

let Pass = "sme", Anchor = AnchorCall, Tags = ["sme", "call"], Weight = Cause in {

def SMETransition : LLVMRemark<"SMETransition", Analysis, !strconcat(Between, " requires a streaming mode transition"), Parties,
  "The processor enters or leaves streaming mode around this call. That is slow, and clears the vector registers, which are spilled."> {
  let Remedies = [InC<Remedy<"declare %{Callee} `__arm_streaming_compatible`, or move the call out of the loop", "it uses no instruction that only one mode has">>];
}
def SMELazySaveZA : LLVMRemark<"SMELazySaveZA", Analysis, !strconcat(Between, " sets up a lazy save for ZA"), Parties,
  "The callee does not share the matrix state, so a save is prepared before the call and checked for after it."> {
  let Remedies = ShareZA;
}
def SMELazySaveMachine : SMESave<"SMELazySaveZA/Machine", "lazy save", "ZA",
  "Calls that do not share the matrix state follow, so a save is prepared before them and checked for after them."> {
  let Remedies = ShareZA;
}
def SMEFullZASave : SMESave<"SMEFullZASave", "full save", "ZA",
  "A function that is agnostic about the matrix state calls one that may change it, so all of it is stored and loaded again.">;
def SMEZT0Save : SMESave<"SMEZT0Save", "spill", "ZT0", "The callee does not share the lookup table ZT0, so it is stored before the call and loaded after it.">;

def StackHazard : LLVMRemark<"StackHazard", Analysis,
    "stack hazard in '%{Function}': %{Object} %(is too close to %{Other}%|accessed by both GP and FP instructions%)",
    [Subject, RemarkArg<"Object", "string">, RemarkArg<"Other", "string">],
  "In streaming mode the core and the matrix unit stall each other when they use nearby parts of the stack, as they do here."> {
  let Layer = Machine;
  let Scope = Function;
  let Anchor = AnchorFunction;
  let Tags = ["sme", "stack"];
  let Remedies = [InClang<Remedy<"pad the frame, with -mllvm -aarch64-stack-hazard-size=1024", "a larger frame is acceptable">>];
}

}
