// What makes a loop that could be vectorized too costly to be.

include "whyopt/Causes.td"

// Pasting with # takes the value of a variable only if it is local to a block such as this.
let Namespace = "whyopt" in {

defvar AccessArg = Source<"Access", "the load or store">;
defvar StrideArg = RemarkArg<"Stride", "i64", "the bytes from one iteration's address to the next; absent if not constant">;
defvar Strides = "`%{Access}` has a stride of %(%{Stride} bytes%|a variable size%)";

let Tags = ["loop", "vectorize", "memory", "stride"] in {

def ColumnWalk : LoopCost<"ColumnWalk", Strides # " in the inner loop, and is consecutive in the outer one: the loops are nested the wrong way round",
    [AccessArg, StrideArg], [{
  The inner loop walks down a column of an array that is stored by rows. Each access touches another
  cache line, and a vector must be gathered an element at a time. It is reported when more of the
  loop's accesses would gain from the other order than would lose.}]> {
  let Remedies = [Remedy<"interchange the two loops", "no iteration depends on one that the new order would put after it", [], "interchange">];
}

def StridedAccess : Obstacle<"StridedAccess", Strides # ", so its vectors would be put together an element at a time", [AccessArg, StrideArg], [{
  Only consecutive elements load and store as one vector. A stride usually comes from using one field
  of an array of structs, or one column of a matrix.}]> {
  let Remedies = [Remedy<"store the elements that the loop uses next to each other, as in a struct of arrays", "the layout is yours to choose">];
}

def IndirectAccess : Obstacle<"IndirectAccess",
    "`%{Access}` is not consecutive%[ but indirect, through `%{Index}`%], and would need a %{Operation}%[, which the target %{Support}%]",
    [AccessArg, Source<"Index", "the load that the address comes from">, RemarkArg<"Operation", "string", "gather or scatter">,
     RemarkArg<"Support", "string", "`lacks`, if it does">], [{
  The address does not advance by a fixed step, so each lane is loaded or stored apart. AVX2 has
  gathers and AVX-512 scatters, but neither is much faster than scalar code.}]> {
  let Remedies = [Remedy<"put the data in the order in which the loop visits it", "that order is used many times">,
                  If<"Support", "", NativeTarget>, If<"Support", "", RustNativeTarget>];
}

}

let Tags = ["loop", "vectorize", "target"] in {

def ConditionalAccess : Obstacle<"ConditionalAccess",
    "the %{Operation} of `%{Access}` is conditional on `%{Condition}`, and the target has no masked %{Operation}",
    [RemarkArg<"Operation", "string", "load or store">, AccessArg, Source<"Condition", "the test that guards it">], [{
  A vector loop may not touch the lanes whose condition is false: the memory may not be there, or may
  belong to another thread. Without masked instructions it must branch for each lane.}]> {
  let Tags = ["loop", "vectorize", "target", "control-flow"];
  let Notes = [Note<"Condition", "it is guarded by `%{Condition}`">];
  let Remedies = [
    InC<RemedyIf<"Operation", "store", "store in every iteration, selecting the new value or the old, as in `a[i] = c ? x : a[i]`",
             "every element may be written, and no other thread uses them">>,
    RemedyIf<"Operation", "load", "load `%{Access}` before the test", "the element exists even when the test fails">,
    NativeTarget, RustNativeTarget];
}

def Division : Obstacle<"Division", "`%{Operation}` is an integer division by a variable, for which the target has no vector instruction",
    [Source<"Operation", "the quotient or remainder">], [{
  Division is the slowest integer instruction, and x86 and NEON have only the scalar one. By a constant
  it becomes a multiplication, which vectorizes.}]> {
  let Remedies = [Given<"fixed-divisor", Remedy<"make the divisor a constant, mask by a power of two, or multiply by a reciprocal that is computed once",
                         "the divisor is the same for many elements">>];
}

def CostlyOperation : Obstacle<"CostlyOperation", "`%{Operation}` needs %{Instruction}, which on this target is slower in a vector than alone",
    [Source<"Operation", "the expression">, RemarkArg<"Instruction", "string", "such as `a multiplication of i64`">], [{
  The target must build this operation from several instructions, or take the vector apart for it. On
  plain x86-64 that holds for 64-bit products and conversions, and for shifts by varying amounts.}]> {
  let Remedies = [NativeTarget, RustNativeTarget, Remedy<"use a narrower type", "the values fit">];
}

def FewIterations : Obstacle<"FewIterations", "the loop runs at most %{Trips} times, too few to pay for a vector loop and its remainder",
    [RemarkArg<"Trips", "u32">],
  "Below 16 iterations the vectorizer accepts no run-time checks and no scalar remainder."> {
  let Tags = ["loop", "vectorize"];
  let Remedies = [Remedy<"pad the count to a constant multiple of the vector width, or make a longer loop the inner one", "the layout is yours to choose">];
}

}

}
