// Loop interchange, which runs with -floop-interchange (22) or -mllvm -enable-loopinterchange.

include "whyopt/OptRemarks.td"

class NotInterchanged<string name, string message, string explanation> : LLVMRemark<name, Missed, message, [], explanation> {
  let Weight = Symptom;
}

defvar ByHand = [Remedy<"swap the loops yourself, if the inner one strides across rows", "the order of the iterations does not matter">];

let Pass = "loop-interchange", Scope = Region, Family = "interchange", Tags = ["loop", "interchange"] in {

def Interchanged : LLVMRemark<"Interchanged", Passed, "Loop interchanged with enclosing loop.", [],
  "The two loops changed places, so that the inner one walks adjacent memory or can be vectorized.">;

def DependenceComputed : LLVMRemark<"Dependence/Computed", Analysis, "Computed dependence info, invoking the transform.", [],
  "The nest has a shape that the pass handles, and its dependences are about to be examined."> {
  let Tags = ["loop", "interchange", "noise"];
}

def Dependence : NotInterchanged<"Dependence", "%(Cannot interchange loops due to dependences.%|All loops have dependencies in all directions.%)",
  "In the other order, an iteration might read an element before it is written. Arrays that may overlap count as such a dependence."> {
  let Remedies = ByHand;
}
def CallInst : NotInterchanged<"CallInst", "Cannot interchange loops due to call instruction.",
  "The nest calls a function that may read memory, whose accesses cannot be ordered against the others."> {
  let Remedies = ByHand;
}
def NotTightlyNested : NotInterchanged<"NotTightlyNested", "Cannot interchange loops because they are not tightly nested.",
  "The outer loop does more than run the inner one: it branches around it, or touches memory before or after it."> {
  let Remedies = [Remedy<"move the outer loop's other statements into a loop of their own">];
}
def InterchangeNotProfitable : NotInterchanged<"InterchangeNotProfitable",
  "%(Interchanging loops is not considered to improve cache locality nor vectorization.%|"
  # "Insufficient information to calculate the cost of loop for interchange.%)",
  "Swapping the loops is legal, but the present order is as good for the cache, or the strides are unknown."> {
  let Weight = Info;
}
def ExitingNotLatch : NotInterchanged<"ExitingNotLatch", "Loops where the latch is not the exiting block cannot be interchange currently.",
  "One of the loops is left from its middle, by a break or return, not by the test at its end.">;
def UnsupportedPHIOuter : NotInterchanged<"UnsupportedPHIOuter",
  "Only outer loops with induction or reduction PHI nodes can be interchanged currently.",
  "The outer loop carries a value that is neither a counter nor a reduction which may be reordered, as a floating-point sum may not.">;
def UnsupportedPHIInner : NotInterchanged<"UnsupportedPHIInner",
  "Only inner loops with induction or reduction PHI nodes can be interchange currently.",
  "The inner loop carries a value that is neither a counter nor part of a reduction over the whole nest, such as a sum for each row.">;
def UnsupportedStructureInner : NotInterchanged<"UnsupportedStructureInner", "Inner loop structure not understood currently.",
  "The inner loop's start or bound depends on the outer counter, as in a triangular nest.">;
def UnsupportedInnerLatchPHI : NotInterchanged<"UnsupportedInnerLatchPHI",
  "Cannot interchange loops because unsupported PHI nodes found in inner loop latch.",
  "A value from a deeper loop is used at the end of the inner one, and would not be defined on every path after the swap.">;
def UnsupportedExitPHI : NotInterchanged<"UnsupportedExitPHI", "Found unsupported PHI node in loop exit.",
  "A value from the last iteration is used after the loop, and the last iteration would be another one after the swap.">;

let Versions = [22], Weight = Info in {

def UnsupportedLoopNestDepth : LLVMRemark<"UnsupportedLoopNestDepth", Missed,
  "Unsupported depth of loop nest, the supported range is [%{Min}, %{Max}].\n", [RemarkArg<"Min", "u32">, RemarkArg<"Max", "u32">],
  "Nearly always this is a single loop, with no other to swap with."> {
  let Tags = ["loop", "interchange", "noise"];
  let Versions = [20, 21, 22];
}
def UnsupportedLoop : NotInterchanged<"UnsupportedLoop",
  "Number of loads/stores exceeded, the supported maximum can be increased with option -loop-interchange-maxmeminstr-count.",
  "Every pair of accesses has to be compared, and the nest has more than the 64 that the pass will look at."> {
  let Versions = [21, 22];
}

}

}
