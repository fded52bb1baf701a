// Instruction selection. The fast selectors of -O0 hand what they cannot do to the full one, which
// costs compile time and nothing else.

include "whyopt/OptRemarks.td"

class HandedOver<string name, string message, list<RemarkArg> args, string explanation> : LLVMRemark<name, Missed,
    message # "%[ (in function: %{Function})%]", args # [RemarkArg<"Function", "function">], explanation> {
  let Anchor = AnchorNone;
  let Tags = ["isel", "noise"];
  let Weight = Info;
}

defvar Inst = RemarkArg<"Inst", "string", "the instruction's text">;
defvar Prototype = RemarkArg<"Prototype", "string", "the function's IR type">;

let Pass = "sdagisel" in {

def FastISelFailure : HandedOver<"FastISelFailure", "FastISel missed%[ call%| terminator%]%[: %{Inst}%]", [Inst],
  "The fast selector of -O0 has no rule for this instruction, so the full one takes it, with the rest of its block unless it is a call.">;
def FastISelArguments : HandedOver<"FastISelFailure/Arguments", "FastISel didn't lower all arguments: %{Prototype}", [Prototype],
  "The fast selector of -O0 takes only a few plain parameters in registers, so the full one handles this function's.">;

}

let Pass = "gisel-irtranslator" in {

def GISelTranslate : HandedOver<"GISelFailure/Translate",
  "unable to translate %(instruction: %{Opcode}%[: '%{Inst}'%]%|constant: %{Type}%|basic block%|in big endian mode%)",
  [RemarkArg<"Opcode", "value">, Inst, RemarkArg<"Type", "string">],
  "GlobalISel has no generic form for this IR, such as scalable vectors or asm goto, so SelectionDAG compiles the whole function.">;
def GISelSignature : HandedOver<"GISelFailure/Signature", "unable to lower %(function%|arguments%): %{Prototype}", [Prototype],
  "GlobalISel does not support this function's signature or target features, so SelectionDAG compiles it.">;
def GISelMemOp : HandedOver<"GISelFailure/MemOp", "unable to translate memop: %{Opcode}", [RemarkArg<"Opcode", "value">],
  "GlobalISel knows no alignment for this memory operation, and assumes one byte. LLVM gives the remark no name."> {
  let RemarkName = "*";
}

}

let Layer = Machine in {

let RemarkName = "GISelFailure: " in {

def GISelLegalize : HandedOver<"GISelFailure/Legalize", "unable to legalize instruction%[: %{Inst}%]", [Inst],
  "GlobalISel cannot rewrite this operation into types that the target has, so SelectionDAG compiles the whole function."> {
  let Pass = "gisel-legalize";
}
def GISelRegisterBank : HandedOver<"GISelFailure/RegisterBank", "%(unable to map instruction%|instruction is not legal%)%[: %{Inst}%]", [Inst],
  "GlobalISel cannot place this operation's values in a class of registers, so SelectionDAG compiles the whole function."> {
  let Pass = "gisel-regbankselect";
}
def GISelSelect : HandedOver<"GISelFailure/Select", "%(cannot select%|instruction is not legal%)%[: %{Inst}%]", [Inst],
  "No pattern of GlobalISel's gives a machine instruction for this operation, so SelectionDAG compiles the whole function."> {
  let Pass = "gisel-select";
}

}

def LostDebugLoc : HandedOver<"LostDebugLoc", "lost %{NumLostDebugLocs} debug locations during pass", [RemarkArg<"NumLostDebugLocs", "u32">],
  "GlobalISel's legalizer replaced instructions without passing on their source lines. It is a check for those who work on a back end."> {
  let Pass = "gisel-legalize";
}

def MergedStore : LLVMRemark<"MergedStore", Passed, "Merged %{NumMerged} stores of %{OrigWidth} bytes into a single store of %{NewWidth} bytes",
    [RemarkArg<"NumMerged", "u64">, RemarkArg<"OrigWidth", "u64">, RemarkArg<"NewWidth", "u64">],
  "GlobalISel joined stores of constants to adjacent addresses into one wider store."> {
  let Pass = "loadstore-opt";
  let Anchor = AnchorStore;
  let Tags = ["isel", "memory"];
}

}
