// The finding under which `whyopt try` lists the changes that no other finding asks for.

include "whyopt/OptRemarks.td"

let Namespace = "whyopt", Pass = "whyopt-report", Layer = Machine in {

def Tuning : OptRemark<"Tuning", Analysis, "this code can be compiled in other ways", []> {
  let Scope = Region;
  let Explanation = [{
  No remark asks for these changes, but they often pay: a higher optimization level, the instructions
  of a newer processor, link-time optimization, a higher limit on inlining, and other unroll and
  interleave counts. Only a measurement can tell, so only `whyopt try` lists them.}];
}

}
