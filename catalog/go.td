// The optimizer log of the Go compiler. A record's name is the log's code, which also stands in for
// an empty message.

include "whyopt/Remedies.td"

class GoRemark<string name, string logCode, RemarkOutcome outcome, string message, list<RemarkArg> args,
               string explanation> : OptRemark<name, outcome, message, args> {
  let Namespace = "go";
  let RemarkName = logCode;
  let Explanation = explanation;
}

// Checks.

def BoundsCheck : GoRemark<"BoundsCheck", "isInBounds", Missed, "isInBounds", [], [{
  The compiler cannot prove that the index lies within the slice, so it compares and branches each
  time. It can prove that for an index from a range over the same slice, for slices that were cut to
  one length before the loop, and for an array whose index is masked or of a narrow type.}]> {
  let Weight = Cause;
  let Tags = ["bounds", "memory"];
  let Headline = "this index is checked against the length each time";
  let Remedies = [
    Given<"counted-index", Remedy<"before the loop, cut each slice to the loop's length in a local variable (b = b[:len(a)]), and range over one of them",
           "", [], "reslice">>,
    Given<"computed-index", Remedy<"for a lookup table, use an array such as [256]T with an index of type byte, or mask the index",
           "the table has a fixed size">>,
    Given<"computed-index", Remedy<"for neighbouring elements, check the last one first (_ = b[i+3]), or convert them to an array pointer once">>];
}

def SliceBoundsCheck : GoRemark<"SliceBoundsCheck", "isSliceInBounds", Missed, "isSliceInBounds", [], [{
  The limits of a slice expression are compared with each other and with the capacity. Once before
  a loop that is cheap, and is what removes the checks inside.}]> {
  let Tags = ["bounds", "memory"];
  let Headline = "the limits of this slice expression are checked each time";
  let Remedies = [Remedy<"advance the slice itself under a test of its length: for len(s) >= n { use s[:n]; s = s[n:] }">];
}

def NilCheck : GoRemark<"NilCheck", "nilcheck", Missed, "nilcheck", [],
  "A pointer is tested for nil by an instruction of its own, since no nearby access would fault for it."> {
  let Weight = Symptom;
  let Tags = ["memory"];
  let Headline = "this pointer is checked for nil";
  let Remedies = [Remedy<"use the pointer once before the loop: _ = *p", "a nil pointer may panic before the loop">];
}

def LargeCopy : GoRemark<"LargeCopy", "copy", Missed, "%{Bytes} bytes", [RemarkArg<"Bytes", "u64">],
  "A value of 128 bytes or more is copied: by an assignment, as an argument or a receiver, or into the variable of a range loop."> {
  let Weight = Cause;
  let Tags = ["copy", "memory"];
  let Headline = "%{Bytes} bytes are copied here";
  let Remedies = [
    Given<"range-copy", Remedy<"range over the indices, and use &s[i] in place of a copy of each element", "", [], "range-index">>,
    Given<"other-copy", Remedy<"pass, receive or keep a pointer to the value", "neither the copy nor the original is changed while both are in use">>];
}

// Escape analysis.

defvar Flow = [RemarkArg<"Flow", "string", "a step of the value's way">, RemarkArg<"Sink", "string", "the last step">];

let Pass = "escape", Tags = ["allocation", "memory"] in {

def Escapes : GoRemark<"Escapes", "*", Missed, "%{Value} escapes to heap%*[; %{Flow}%]%[; %{Sink}%]",
    !listconcat([RemarkArg<"Value", "string">], Flow), [{
  The value may outlive its function, or is too large for the stack, so each time that this line
  runs it is allocated on the heap and later collected. The steps lead from the value to the place
  where the compiler loses sight of it.}]> {
  let Weight = Cause;
  let Headline = "%{Value} is allocated on the heap";
  let Notes = [Note<"Sink", "it escapes here, %{Sink}">];
  let Remedies = [
    RemedyIf<"Sink", "(return)", "return the value and not its address, or let the caller pass in the place for it",
             "no caller needs a separate object that others share">,
    RemedyIf<"Sink", "fmt.", "pass it to a function that takes its own type and keeps no pointer, such as strconv.AppendInt in place of fmt">,
    RemedyIf<"Sink", "(captured by a closure)", "pass it to the function literal as an argument">,
    Remedy<"allocate it once before the loop and use it again", "nothing keeps it from one iteration to the next">,
    Remedy<"if each must stay, take them from a slice that is allocated many at a time", "they become garbage at about the same time">];
}

def EscapeVerdict : GoRemark<"EscapeVerdict", "escape", Missed, "escape", [],
  "Repeats, without the reason, that the value at this place is allocated on the heap."> {
  let Weight = Info;
  let Tags = ["allocation", "memory", "noise"];
  let Headline = "a value is allocated on the heap";
}

def Leaks : GoRemark<"Leaks", "leak", Analysis,
    "parameter %{Parameter} leaks to %{Target} with derefs=%{Derefs}%*[; %{Flow}%]%[; %{Sink}%]",
    !listconcat([RemarkArg<"Parameter", "string">, RemarkArg<"Target", "string">, RemarkArg<"Derefs", "i32">], Flow),
  "The function keeps or returns what a parameter points to. If that is the heap, callers must allocate the argument there."> {
  let Scope = Function;
  let Headline = "parameter %{Parameter} leaks to %{Target}";
  let Notes = [Note<"Sink", "it leaks here, %{Sink}">];
}

}

def LoopVariableOnHeap : GoRemark<"LoopVariableOnHeap", "iteration-variable-to-heap", Missed, "%{Variable}",
    [RemarkArg<"Variable", "string">],
  "Each iteration has a variable of its own, and this one's address escapes."> {
  let Weight = Cause;
  let Tags = ["allocation", "loop"];
  let Headline = "the loop variable %{Variable} is allocated in each iteration";
  let Remedies = [Remedy<"pass %{Variable} by value, and neither capture it nor take its address">];
}

// Inlining.

let Tags = ["inline"] in {

let Scope = Function in {

def Inlinable : GoRemark<"Inlinable", "canInlineFunction", Analysis, "cost: %{Cost}", [RemarkArg<"Cost", "i32">],
  "The function is small enough to be inlined. The log does not list the calls that were."> {
  let Tags = ["inline", "noise"];
  let Headline = "this function can be inlined (cost %{Cost})";
}

def TooCostly : GoRemark<"TooCostly", "cannotInlineFunction", Missed, "function too complex: cost %{Cost} exceeds budget %{Budget}",
    [RemarkArg<"Cost", "i32">, RemarkArg<"Budget", "i32">], [{
  The cost is about the number of nodes in the function's syntax tree, and each call that is not
  inlined adds 57 or more. It matters only for a short function that is called often.}]> {
  let Headline = "this function is never inlined: its cost of %{Cost} is over the budget of %{Budget}";
  let Remedies = [
    Remedy<"move its rare paths into a function of their own, so that the common path fits the budget", "", [], "outline-cold">,
    Remedy<"save a CPU profile as default.pgo in the main package: that raises the budget for hot calls">];
}

def NeverInline : GoRemark<"NeverInline", "cannotInlineFunction", Missed, "%{Reason}", [RemarkArg<"Reason", "string">],
  "A directive forbids inlining the function, or it has a statement that needs a frame of its own, such as defer, go or recover."> {
  let Fallback = true;
  let Headline = "this function is never inlined: %{Reason}";
  let Remedies = [
    RemedyIf<"Reason", "go:noinline", "remove the //go:noinline directive", "the reason for it no longer holds">,
    RemedyIf<"Reason", "DEFER", "make the deferred call before each return instead", "the function does not panic">];
}

}

let Anchor = AnchorCall, Family = "inline" in {

def CallTooCostly : GoRemark<"CallTooCostly", "cannotInlineCall", Missed, "cost %{Cost} of %{Callee} exceeds max caller cost %{Budget}",
    [RemarkArg<"Cost", "i32">, RemarkArg<"Callee", "function">, RemarkArg<"Budget", "i32">],
  "The callee can be inlined elsewhere, but a very large caller takes only the smallest ones."> {
  let Weight = Cause;
  let Headline = "%{Callee} is not inlined: its cost of %{Cost} is over the %{Budget} allowed here";
  let Remedies = [Remedy<"move the hot part of the caller into a smaller function">];
}

def CallNotInlined : GoRemark<"CallNotInlined", "cannotInlineCall", Missed, "%{Reason}", [RemarkArg<"Reason", "string">],
  "The call stays: the callee is recursive or cannot be inlined, or the build is instrumented."> {
  let Fallback = true;
  let Headline = "this call is not inlined: %{Reason}";
}

}

}
