// The words with which a report joins several records into one finding. No record is of these kinds.

include "whyopt/Remedies.td"

defvar Text = RemarkArg<"Text", "string", "the headline of another kind">;

class Phrase<string name, string message, list<RemarkArg> args, string explanation>
    : OptRemark<"whyopt/Phrase/" # name, Analysis, message, args> {
  let Pass = "whyopt-report";
  let Scope = Module;
  let Tags = ["phrase"];
  let Explanation = explanation;
}

def ScalarBecause : Phrase<"ScalarBecause", "not vectorized: %{Text}", [Text], "The cause is why the loop is scalar.">;
def ScalarAnd : Phrase<"ScalarAnd", "not vectorized, and %{Text}", [Text], "The cause is a cost of a scalar loop, but not all that keeps it so.">;
def FurtherCause : Phrase<"FurtherCause", "also, %{Text}", [Text], "Mending the first cause alone would leave this one.">;
def CopyRuns : Phrase<"CopyRuns", "%{Text}; that copy is why this code runs", [Text], "The hot function works for a copy constructor.">;
def CopyFreed : Phrase<"CopyFreed", "%{Text}; this code frees that copy", [Text], "The hot code is the copy's destructor.">;

def FurtherLoads : Phrase<"FurtherLoads", "it may also change %{Loads}", [RemarkArg<"Loads", "string">],
  "The same store makes the loop read these again too.">;

def CallersShare : Phrase<"CallersShare", "%{Percent}%% of the function's own time comes by this call in %{Caller}",
    [RemarkArg<"Percent", "u8">, RemarkArg<"Caller", "function">], "The profile's stacks say which calls reach the hot function.">;

def VectorBodyShare : Phrase<"VectorBodyShare", "%{Percent}%% of its time is in the vector body (%{Rest})",
    [RemarkArg<"Percent", "u8">, RemarkArg<"Rest", "string">], "The rest is in the code that serves the vector body.">;

defvar Conflict = [Text, RemarkArg<"Flag", "string">, RemarkArg<"Own", "string", "the callee's value">,
  RemarkArg<"Callee", "function">, RemarkArg<"CalleeSource", "string">, RemarkArg<"Caller", "function">, RemarkArg<"CallerSource", "string">];

def FlagDiffers : Phrase<"FlagDiffers", "%{Text}; %{Flag} is %{Own} for %{Callee} (%{CalleeSource}), but %{Other} for %{Caller} (%{CallerSource})",
    Conflict # [RemarkArg<"Other", "string", "the caller's value">], "A function is inlined only where this flag is the same.">;

def FlagLacking : Phrase<"FlagLacking", "%{Text}; %{Callee} (%{CalleeSource}) has the %{Flag} %{Own}, which %{Caller} (%{CallerSource}) lacks",
    Conflict, "A function is inlined only into one that has all its features.">;

def Searches : Phrase<"Searches", "a search that tests one element at a time%[, about %{Trips} in each run%]: %{Text}", [RemarkArg<"Trips", "u32">, Text],
  "The loop tests one element at a time until it finds one. A better structure, such as a sorted array or a hash table, visits fewer.">;

def AlsoHere : Phrase<"AlsoHere", "of the hotspot's time, %{Percent}%% is at %(`%{Text}`%|this line%)", [RemarkArg<"Percent", "u8">, Text],
  "Another place with a part of the same wait, as a part of the hotspot's time.">;

def WiderVectors : Phrase<"WiderVectors", "its vectors have 16 bytes, and most x86 processors have 32 or more", [],
  "Without -march the compiler uses only what every x86-64 processor has."> {
  let Remedies = [NativeTarget, RustNativeTarget];
}

def HeavyLine : Phrase<"HeavyLine", "%{Percent}%% of those instructions come from this line", [RemarkArg<"Percent", "u8">],
  "The lines that make most of a busy hotspot's instructions, with what they inline.">;

def InlinedHere : Phrase<"InlinedHere", "that code is inlined here", [], "The line of the hotspot's own function that leads to the finding's.">;

def NextHandler : Phrase<"NextHandler", "the handler that usually comes next", [], "Bursts of single steps show the order of an interpreter's operations.">;
