// The greedy register allocator. One remark sums up to six counts, in a fixed order and leaving out
// those that are zero; it is filed under the first that it has.

include "whyopt/Remedies.td"

class Counted<string count, string cost, string what, string doc> {
  string Clause = "%{" # count # "} " # what # " %{" # cost # "} total " # what # " cost ";
  list<RemarkArg> Args = [
    RemarkArg<count, "u32", doc>,
    RemarkArg<cost, "f32", "those, weighted by how often their blocks run for each call of the function">];
}

def Spills : Counted<"NumSpills", "TotalSpillsCost", "spills", "stores of a register to the stack">;
def FoldedSpills : Counted<"NumFoldedSpills", "TotalFoldedSpillsCost", "folded spills",
                           "instructions that write their result straight to the stack">;
def Reloads : Counted<"NumReloads", "TotalReloadsCost", "reloads", "loads of a register from the stack">;
def FoldedReloads : Counted<"NumFoldedReloads", "TotalFoldedReloadsCost", "folded reloads",
                            "instructions that take an operand straight from the stack">;
def FreeReloads : Counted<"", "", "", ""> {
  let Clause = "%{NumZeroCostFoldedReloads} zero cost folded reloads ";
  let Args = [RemarkArg<"NumZeroCostFoldedReloads", "u32", "stack slots that only a stack map names">];
}
def Copies : Counted<"NumVRCopies", "TotalCopiesCost", "copies", "moves from one register to another"> {
  let Clause = "%{NumVRCopies} virtual registers copies %{TotalCopiesCost} total copies cost ";
}

class Allocation<string name, string place, list<Counted> counts, string explanation>
    : LLVMRemark<name, Missed,
        !head(counts).Clause # !foldl("", !tail(counts), text, c, text # "%[" # c.Clause # "%]") # "generated in " # place,
        !foldl([]<RemarkArg>, counts, args, c, args # c.Args), explanation> {
  let Pass = "regalloc";
  let Layer = Machine;
  let Scope = !if(!eq(place, "loop"), Region, Function);
  let Tags = ["spill"];
  let Weight = !if(!eq(place, "loop"), Symptom, Info);
  let Remedies = !if(!ne(place, "loop"), [], [
    Given<"calls", Remedy<"move calls out of the loop, or onto paths marked unlikely: a call overwrites most registers">>,
    Remedy<"split the loop so that each part uses fewer values, or unroll it less",
           "its statements do not all depend on each other">]);
}

multiclass Allocations<string name, string place> {
  defvar Totals = " The counts cover the whole " # place # ", its inner loops and its cold paths included.";
  defvar Folded = "%[, %{NumFoldedReloads} stack operands%]";

  def Spills : Allocation<name # "/Spills", place, [Spills, FoldedSpills, Reloads, FoldedReloads, FreeReloads, Copies],
      "More values are live than there are registers, or live across a call, so some are stored to the stack "
      # "and loaded again. It matters when they are on the hot path of a short loop." # Totals> {
    let Headline = "the " # place # " runs out of registers: %{NumSpills} spills%[, %{NumReloads} reloads%]" # Folded;
  }
  def FoldedSpills : Allocation<name # "/FoldedSpills", place, [FoldedSpills, Reloads, FoldedReloads, FreeReloads, Copies],
      "A value has no register and is updated in its stack slot. If it is a counter or a sum, each update "
      # "waits for the previous one to pass through memory." # Totals> {
    let Headline = "the " # place # " runs out of registers: %{NumFoldedSpills} updates on the stack%[, %{NumReloads} reloads%]" # Folded;
  }
  def Reloads : Allocation<name # "/Reloads", place, [Reloads, FoldedReloads, FreeReloads, Copies],
      "Values that were put on the stack earlier are loaded again here, but none is stored. Such loads hit "
      # "the cache, and cost little unless loads are already the limit." # Totals> {
    let Headline = "the " # place # " reads values back from the stack: %{NumReloads} reloads" # Folded;
  }
  def FoldedReloads : Allocation<name # "/FoldedReloads", place, [FoldedReloads, FreeReloads, Copies],
      "Some instructions take an operand from the stack for want of a register. This adds no instruction, "
      # "and seldom costs time." # Totals> {
    let Weight = Info;
    let Remedies = [];
  }
  def FreeReloads : Allocation<name # "/FreeReloads", place, [FreeReloads, Copies],
      "A stack map or statepoint describes values that are on the stack. No instruction reads them."> {
    let Weight = Info;
    let Tags = ["noise"];
    let Remedies = [];
  }
  def Copies : Allocation<name # "/Copies", place, [Copies],
      "Nothing is spilled: there are only moves between registers, mostly for calling conventions and "
      # "two-operand instructions. Current processors do most of them at no cost."> {
    let Weight = Info;
    let Tags = ["noise"];
    let Remedies = [];
  }
}

defm Loop : Allocations<"LoopSpillReloadCopies", "loop">;
defm Function : Allocations<"SpillReloadCopies", "function">;
