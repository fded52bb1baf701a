// Loads and stores: loop-invariant code motion and global value numbering.

include "whyopt/Remedies.td"

defvar Inst = RemarkArg<"Inst", "value", "the instruction's opcode">;
defvar Type = RemarkArg<"Type", "string", "the IR type that is loaded">;

let Pass = "licm" in {

def Hoisted : LLVMRemark<"Hoisted", Passed, "hoisting %{Inst}", [Inst], [{
  The instruction gives the same result in every iteration, and now runs once before the loop. Its
  value then needs a register or a stack slot for the whole loop.}]> {
  let Family = "hoist";
  let Tags = ["loop", "hoist"];
  let Headline = "this %{Inst} is moved out of the loop";
}

def InstSunk : LLVMRemark<"InstSunk", Passed, "sinking %{Inst}", [Inst],
  "Only code after the loop uses the instruction's result, so it now runs once, at the loop's exit."> {
  let Family = "hoist";
  let Tags = ["loop", "hoist"];
  let Headline = "this %{Inst} is moved to after the loop";
}

def PromoteLoopAccessesToScalar : LLVMRemark<"PromoteLoopAccessesToScalar", Passed,
    "Moving accesses to memory location out of the loop", [], [{
  The loop read and wrote one address that nothing else in it can touch. The value now stays in a
  register: it is loaded before the loop and, where that is safe, stored after it.}]> {
  let Anchor = AnchorMemory;
  let Family = "hoist";
  let Tags = ["loop", "hoist", "memory"];
  let Headline = "this variable stays in a register during the loop";
}

def LoadInvalidated : LLVMRemark<"LoadWithLoopInvariantAddressInvalidated", Missed,
    "failed to move load with loop-invariant address because the loop may invalidate its value", [], [{
  The loop loads the same address in every iteration, because one of its stores or calls may write
  there. A store through a char pointer, and a call that is not inlined, may write anywhere. The
  load alone is cheap; it matters when it yields the loop's bound or an array's base, since that
  blocks vectorization. An llvm/LoadClobbered at the same place names the writer. The remark also
  appears when the loop really does change the value.}]> {
  let Anchor = AnchorLoad;
  let Family = "hoist";
  let Weight = Symptom;
  let Tags = ["loop", "hoist", "alias", "memory"];
  let Headline = "this value is loaded again in every iteration, since a store or call in the loop may change it";
  let Remedies = [
    Remedy<"copy the value into a local variable before the loop", "nothing in the loop changes it", [], "hoist-load">,
    InC<Remedy<"declare the pointer parameters that the loop writes through `restrict`",
           "what they point to is reached through no other pointer", [], "restrict">>];
}

def LoadCondExecuted : LLVMRemark<"LoadWithLoopInvariantAddressCondExecuted", Missed,
    "failed to hoist load with loop-invariant address because load is conditionally executed", [], [{
  The value never changes in the loop, but the load is under a condition, or after a call that may
  not return. Moved before the loop it would always run, and might fault on a pointer that is valid
  only when the condition holds.}]> {
  let Anchor = AnchorLoad;
  let Family = "hoist";
  let Weight = Symptom;
  let Tags = ["loop", "hoist", "memory"];
  let Headline = "this value is loaded inside the loop, since the load is conditional and might fault if done earlier";
  let Remedies = [Remedy<"copy the value into a local variable before the loop",
                         "the address is valid even when the condition never holds", [], "hoist-load">];
}

}

let Pass = "gvn", Anchor = AnchorLoad, Family = "eliminate-load", Tags = ["memory"] in {

def LoadElim : LLVMRemark<"LoadElim", Passed, "load of type %{Type} eliminated%[ in favor of %{InfavorOfValue}%]",
    [Type, RemarkArg<"InfavorOfValue", "value", "the value that is used instead">],
  "The value was already at hand on every path, from an earlier load or store, so the load is gone."> {
  let Headline = "this load is removed: its value is already known";
  let Notes = [Note<"InfavorOfValue", "the value comes from here">];
}

def LoadPRE : LLVMRemark<"LoadPRE", Passed, "load eliminated by PRE", [], [{
  The value was at hand on some of the paths to this load, which has moved into the others. In a
  loop this usually carries a value from one iteration to the next in a register.}]> {
  let Headline = "this load is moved to the paths on which its value is not yet known";
}

def LoadClobbered : LLVMRemark<"LoadClobbered", Missed,
    "load of type %{Type} not eliminated%[ in favor of %{OtherAccess}%] because it is clobbered by %{ClobberedBy}",
    [Type, RemarkArg<"OtherAccess", "value", "an earlier access to the same address">,
     RemarkArg<"ClobberedBy", "value", "the store or call that may write the address">], [{
  Looking back from this load for its value, the optimizer met a store or call that may write the
  address. This is the most common remark, and mostly harmless: without an OtherAccess there may be
  no earlier value to reuse at all. It matters in a hot loop that reloads a bound, a pointer or a
  field that you know does not change.}]> {
  let Weight = Symptom;
  let Tags = ["memory", "alias"];
  let Headline = "this %{Type} is read from memory, since an earlier %{ClobberedBy} may have changed it";
  let Notes = [Note<"ClobberedBy", "this %{ClobberedBy} may write to it">,
               Note<"OtherAccess", "its value was known at this %{OtherAccess}">];
  let Remedies = [
    RemedyIf<"OtherAccess", "", "keep the value in a local variable",
             "the %{ClobberedBy} does not change it", [], "hoist-load">,
    InC<RemedyIf<"ClobberedBy", "store", "declare the pointer parameter that the store goes through `restrict`",
             "what it points to is reached through no other pointer", [], "restrict">>];
}

}
