// What the kinds that whyopt's own analyses make have in common. docs/causes.md lists the actions.

#ifndef WHYOPT_CAUSES_TD
#define WHYOPT_CAUSES_TD

include "whyopt/Remedies.td"

// A cost that is left in the code, tied to the instruction that pays it.
class Cost<string name, string message, list<RemarkArg> args, string explanation>
    : OptRemark<name, Missed, message, args> {
  let Pass = "whyopt";
  let Weight = Cause;
  let Explanation = explanation;
}

// A cost of a loop. It is tied to the loop, and has the location of the code at fault.
class LoopCost<string name, string message, list<RemarkArg> args, string explanation>
    : Cost<name, message, args, explanation> {
  let Scope = Region;
  let Family = "vectorize";
  let Decides = false;
}

// A reason for which a loop stays scalar.
class Obstacle<string name, string message, list<RemarkArg> args, string explanation>
    : LoopCost<name, "not vectorized: " # message, args, explanation> {
  let Preamble = "not vectorized: ";
}

// Source text with its location.
class Source<string key, string doc> : RemarkArg<key, "value", doc>;

defvar PointerArg = Source<"Pointer", "a pointer parameter that `restrict` would tell apart">;
defvar RestrictPointer = InC<RemedyIf<"Pointer", "", "declare `%{Pointer}` restrict",
  "what the function reaches through `%{Pointer}`, it reaches in no other way", [], "restrict:%{Pointer}">>;

#endif
