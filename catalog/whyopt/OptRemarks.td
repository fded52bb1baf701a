// The schema of a remark catalog. Include it as "whyopt/OptRemarks.td"; whyopt supplies it, so no
// include path is needed. docs/catalog.md shows its use.

#ifndef WHYOPT_OPTREMARKS_TD
#define WHYOPT_OPTREMARKS_TD

class RemarkEnum<string value> { string Value = value; }

class RemarkOutcome<string value> : RemarkEnum<value>;
def Passed   : RemarkOutcome<"passed">;
def Missed   : RemarkOutcome<"missed">;
def Failed   : RemarkOutcome<"failed">; // missed, although the source demanded it
def Analysis : RemarkOutcome<"analysis">;

// How much code a remark is about.
class RemarkScope<string value> : RemarkEnum<value>;
def Instr    : RemarkScope<"instruction">;
def Region   : RemarkScope<"region">;
def Function : RemarkScope<"function">;
def Module   : RemarkScope<"module">;

// Whether passes over IR or over machine code make the remark.
class RemarkLayer<string value> : RemarkEnum<value>;
def IR      : RemarkLayer<"ir">;
def Machine : RemarkLayer<"machine">;
def Both    : RemarkLayer<"both">;

// How a remark's subject is found among the instructions that share its block and location.
class RemarkAnchor<string value> : RemarkEnum<value>;
def AnchorNone        : RemarkAnchor<"none">;
def AnchorFunction    : RemarkAnchor<"function">;
def AnchorLoop        : RemarkAnchor<"loop">;
def AnchorCall        : RemarkAnchor<"call">;
def AnchorInlined     : RemarkAnchor<"inlined">;
def AnchorLoad        : RemarkAnchor<"load">;
def AnchorStore       : RemarkAnchor<"store">;
def AnchorMemory      : RemarkAnchor<"memory">;
def AnchorInstruction : RemarkAnchor<"instruction">;

// How a remark ranks among those of one hotspot, highest first.
class RemarkWeight<string value> : RemarkEnum<value>;
def Cause   : RemarkWeight<"cause">;   // says why
def Verdict : RemarkWeight<"verdict">; // says that an optimization did not happen
def Symptom : RemarkWeight<"symptom">; // follows from something else
def Info    : RemarkWeight<"info">;    // asks for nothing

// The types are i8 to i64, u8 to u64, f32, f64, bool, string, arrays of integers such as i64[],
// value (an IR value, kept as its name and location) and function (a value that is a symbol).
class RemarkArg<string key, string type, string doc = ""> {
  string Key = key;
  string Type = type;
  string Doc = doc;
}

// A line of a report, shown at the location of the argument `key`.
class Note<string key, string message> {
  string Key = key;
  string Message = message;
}

// A change to try, and what the user vouches for in making it. Both are templates.
class Remedy<string message, string assumes = "", list<string> flags = [], string action = ""> {
  string Message = message;
  string Assumes = assumes;
  list<string> Flags = flags; // compiler flags that make the change
  string Action = action;     // the source change that `whyopt try` makes
  string IfKey = "";
  string IfContains = "";
  // Whom it is for; empty for all. Languages are c, c++, rust and go; compilers clang, gcc, rustc and go.
  list<string> Languages = [];
  list<string> Compilers = [];
  // What must be so of the code for it to apply. docs/catalog.md lists the premises.
  list<string> Premises = [];
}

// A remedy that holds only when the argument `key` contains `text`.
class RemedyIf<string key, string text, string message, string assumes = "",
               list<string> flags = [], string action = "">
    : Remedy<message, assumes, flags, action> {
  let IfKey = key;
  let IfContains = text;
}

// One kind of remark. In a template:
//
//   %{Key}      an argument          %[a%|b%]   at most one of the clauses
//   %%          a percent sign       %(a%|b%)   exactly one
//                                    %*[a%|b%]  any number
class OptRemark<string name, RemarkOutcome outcome, string message, list<RemarkArg> args = []> {
  // The kind is called Namespace/Name. Without a Namespace, a Name that has a slash is whole.
  string Name = name;
  string Namespace = "";
  RemarkOutcome Outcome = outcome;
  string Template = message;
  list<RemarkArg> Args = args;

  // The name that the compiler gives the remark, where it is not Name up to its first slash.
  // "*" is any name. GCC and Go have none: their kinds are told apart by their templates.
  string RemarkName = "";
  // The pass that makes the remark; empty for any. A leading * stands for any prefix.
  string Pass = "";
  list<string> OtherPasses = [];
  // A fallback takes only the remarks that no other kind matches, so it may overlap them.
  bit Fallback = false;
  // The major versions of the compiler that the kind is known to hold for; empty for all.
  list<int> Versions = [];

  RemarkScope Scope = Instr;
  RemarkLayer Layer = IR;
  RemarkAnchor Anchor = !cond(!eq(Scope, Instr): AnchorInstruction, !eq(Scope, Region): AnchorLoop,
                              !eq(Scope, Function): AnchorFunction, true: AnchorNone);

  // The kinds of one family answer one question about one piece of code. A record that Decides
  // supersedes the earlier verdicts; the others give the reasons for a verdict.
  string Family = "";
  bit Decides = !and(!ne(Family, ""), !ne(outcome, Analysis));

  RemarkWeight Weight = !if(!or(!eq(outcome, Missed), !eq(outcome, Failed)), Verdict, Info);
  list<string> Tags = [];
  string Headline = ""; // a template for a line of a report, in place of the compiler's message
  // The start of that line, where it only gives the family's verdict. A list of causes leaves it out.
  string Preamble = "";
  list<Note> Notes = [];
  string Explanation = "";
  list<Remedy> Remedies = [];
}

// A remark of stock LLVM, with its explanation.
class LLVMRemark<string name, RemarkOutcome outcome, string message, list<RemarkArg> args,
                 string explanation> : OptRemark<name, outcome, message, args> {
  let Namespace = "llvm";
  let Versions = [18, 19, 20, 21, 22];
  let Explanation = explanation;
}

#endif
