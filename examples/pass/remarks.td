// The remarks of the example passes.

include "whyopt/OptRemarks.td"

let Namespace = "example", Pass = "divisions", Tags = ["arithmetic"] in {

def SlowDivision : OptRemark<"SlowDivision", Missed,
    "%{Bits}-bit division by %{Divisor}%[, which is the same in all iterations of a loop at depth %{Depth}%]",
    [RemarkArg<"Bits", "u32">, RemarkArg<"Divisor", "value">, RemarkArg<"Depth", "u32">]> {
  let Weight = Cause;
  let Explanation = [{
    The divisor is not a constant, so this is a real division, which takes several times as long
    as a multiplication.}];
  let Remedies = [
    RemedyIf<"Depth", "", "compute a reciprocal before the loop, and multiply by it", "the loop runs many times">];
}

def DivisionsInLoop : OptRemark<"DivisionsInLoop", Analysis, "the loop has divisions of %{Widths} bits",
    [RemarkArg<"Widths", "u32[]">]> {
  let Scope = Region;
  let Explanation = "The width of each division in the loop. On older processors, 64 bits take much longer than 32.";
}

def Divider : OptRemark<"Divider", Analysis, "%{Opcode} occupies the divider", [RemarkArg<"Opcode", "string">]> {
  let Layer = Machine;
  let Explanation = "Instruction selection kept a division, which the processor cannot fully overlap with the next.";
}

}
