// What safety costs: stack protectors, sanitizers and the initialization of locals.

include "whyopt/Remedies.td"

defvar Subject = RemarkArg<"Function", "function">;

class Protected<string name, string reason, string explanation> : LLVMRemark<"StackProtector" # name, Passed,
    "Stack protection applied to function %{Function} due to " # reason, [Subject], explanation> {
  let Pass = "stack-protector";
  let Scope = Function;
  let Tags = ["hardening"];
}

def StackProtectorRequested : Protected<"Requested", "a function attribute or command-line switch",
  "-fstack-protector-all gives every function a canary to store and check, which shows in short functions that are called often.">;
def StackProtectorBuffer : Protected<"Buffer", "a stack allocated buffer or struct containing a buffer",
  "A local array could overflow, so the function stores a canary on entry and checks it before it returns.">;
def StackProtectorAllocaOrArray : Protected<"AllocaOrArray", "a call to alloca or use of a variable length array",
  "A buffer of run-time size could overflow, so the function stores a canary on entry and checks it before it returns.">;
def StackProtectorAddressTaken : Protected<"AddressTaken", "the address of a local variable being taken",
  "With -fstack-protector-strong, a local whose address leaves the function is enough for a canary. Returning the value avoids that.">;

// Sanitizers. For them, passed means that a check was left out.
let Tags = ["hardening", "sanitizer"], Weight = Info in {

let Pass = "hwasan" in {

def Sanitize : LLVMRemark<"Sanitize", Missed, "Sanitized: F=%{Function}", [Subject],
  "HWAddressSanitizer checks this function's accesses, as it does all but those of functions that it was told to skip."> {
  let Scope = Function;
  let Anchor = AnchorFunction;
}
def Skip : LLVMRemark<"Skip", Passed, "Skipped: F=%{Function}", [Subject],
  "HWAddressSanitizer leaves this function unchecked, because it is hot (-mllvm -hwasan-percentile-cutoff-hot) or by random choice."> {
  let Scope = Function;
  let Anchor = AnchorFunction;
}

let Anchor = AnchorMemory in {
def IgnoreAccess : LLVMRemark<"ignoreAccess", Passed, "", [],
  "This access needs no tag check: it is known to stay inside a local, or is to memory that is not tagged.">;
def CheckedAccess : LLVMRemark<"ignoreAccess/Checked", Missed, "", [],
  "Before this access, the pointer's tag is compared with the memory's, which adds a load and a branch.">;
}

}

let Pass = "hwasan", OtherPasses = ["aarch64-stack-tagging"], Versions = [22] in {
def SafeAlloca : LLVMRemark<"safeAlloca", Passed, "", [], "All accesses to this local are known to be in bounds, so it is not tagged.">;
def TaggedAlloca : LLVMRemark<"safeAlloca/Tagged", Missed, "", [],
  "This local might be accessed out of bounds, so its memory is tagged on entry and cleared on exit, at a cost that grows with its size.">;
}

defvar Check = [RemarkArg<"Kind", "string", "the number of the class of check">, Subject, RemarkArg<"Block", "string">];

let Pass = "lower-allow-check", Anchor = AnchorNone in {
def CheckRemoved : LLVMRemark<"Removed", Passed, "Removed check: Kind=%{Kind} F=%{Function} BB=%{Block}", Check,
  "A sanitizer's check is left out of hot code, as -fsanitize-skip-hot-cutoff asks. Errors here go unseen.">;
def CheckAllowed : LLVMRemark<"Allowed", Missed, "Allowed check: Kind=%{Kind} F=%{Function} BB=%{Block}", Check,
  "A sanitizer's check stays, because the profile does not put this code above the cutoff for skipping it.">;
}

def NoAllocToken : LLVMRemark<"NoAllocToken", Passed, "Call to '%{Callee}' in '%{Function}' without source-level type token",
    [RemarkArg<"Callee", "function">, Subject],
  "With -fsanitize=alloc-token, no type could be inferred for this allocation, so it shares the fallback partition of the heap."> {
  let Pass = "alloc-token";
  let Versions = [22];
  let Anchor = AnchorCall;
  let Remedies = [InC<Remedy<"name the type in the call, as in malloc(sizeof(T)), or cast its result">>];
}

}

// Memory operations, described in pieces: those that -ftrivial-auto-var-init leaves after
// optimization, and those that GlobalISel translates.

class Variables<string verb, string key> {
  defvar One = "%{" # key # "VarName}%[ (%{" # key # "VarSize} bytes)%]";
  string Clause = "%[\n " # verb # " Variables: " # One # "%*[, " # One # "%].%]";
  list<RemarkArg> Args = [RemarkArg<key # "VarName", "string", "a variable that is " # !tolower(verb)>, RemarkArg<key # "VarSize", "u64", "its bytes">];
}
def ReadVariables : Variables<"Read", "R">;
def WrittenVariables : Variables<"Written", "W">;

defvar Flags = "%*[ Inlined: %{StoreInlined}.%| Volatile: %{StoreVolatile}.%| Atomic: %{StoreAtomic}.%]";
defvar FlagArgs = [RemarkArg<"StoreInlined", "bool">, RemarkArg<"StoreVolatile", "bool">, RemarkArg<"StoreAtomic", "bool">];
defvar StoreSize = RemarkArg<"StoreSize", "u64", "bytes">;

class MemoryStore<string name, RemarkOutcome outcome, string origin, string explanation> : LLVMRemark<name, outcome,
    !strconcat("Store", origin, ".\nStore size: %{StoreSize} bytes.", WrittenVariables.Clause, Flags),
    !listconcat([StoreSize], WrittenVariables.Args, FlagArgs), explanation> {
  let Anchor = AnchorStore;
}

class MemoryCall<string name, RemarkOutcome outcome, string origin, string explanation> : LLVMRemark<name, outcome,
    !strconcat("Call to %[%{UnknownLibCall} function %]%{Callee}", origin, ".%[ Memory operation size: %{StoreSize} bytes.%]",
               ReadVariables.Clause, WrittenVariables.Clause, Flags),
    !listconcat([RemarkArg<"UnknownLibCall", "string">, RemarkArg<"Callee", "function">, StoreSize],
                ReadVariables.Args, WrittenVariables.Args, FlagArgs), explanation> {
  let Anchor = AnchorMemory;
}

defvar Inserted = " inserted by -ftrivial-auto-var-init";

let Pass = "annotation-remarks", Tags = ["hardening", "memory"] in {

let Remedies = [InC<Remedy<"declare %[%{WVarName} %]with `__attribute__((uninitialized))`", "every part of it is written before it is read">>] in {

def AutoInitStore : MemoryStore<"AutoInitStore", Missed, Inserted,
  "A store that gives a local its default value was not removed, because a read before the first assignment could not be ruled out."> {
  let Weight = Symptom;
}
def AutoInitIntrinsicCall : MemoryCall<"AutoInitIntrinsicCall", Missed, Inserted,
  "A local array or struct is filled each time that its scope is entered. For a large buffer of which little is used, that can be most of the function's time."> {
  let Weight = Cause;
  let Headline = "-ftrivial-auto-var-init fills %(%{WVarName}%|this variable%)%[ (%{StoreSize} bytes)%] each time that its scope is entered";
}
def AutoInitCall : MemoryCall<"AutoInitCall", Missed, Inserted,
  "A library call, such as bzero, fills a local each time that its scope is entered."> {
  let Weight = Cause;
}

}

def AutoInitUnknownInstruction : LLVMRemark<"AutoInitUnknownInstruction", Missed, !strconcat("Initialization", Inserted, "."), [],
  "An instruction other than a store or a call serves to give a local its default value, such as an address or a loop's test."> {
  let Weight = Info;
}

def AnnotationSummary : LLVMRemark<"AnnotationSummary", Analysis, "Annotated %{count} instructions with %{type}",
    [RemarkArg<"count", "u32">, RemarkArg<"type", "string", "such as auto-init">],
  "How many instructions that the front end added for one purpose are left in the function after optimization."> {
  let Scope = Function;
  let Anchor = AnchorFunction;
}

}

let Pass = "gisel-irtranslator-memsize", Tags = ["isel", "memory", "noise"] in {

def MemoryOpStore : MemoryStore<"MemoryOpStore", Analysis, "", "The size and target of a store, as GlobalISel translates it.">;
def MemoryOpIntrinsicCall : MemoryCall<"MemoryOpIntrinsicCall", Analysis, "",
  "The size and operands of a memcpy, memmove or memset, as GlobalISel translates it. Struct assignments show up this way.">;
def MemoryOpCall : MemoryCall<"MemoryOpCall", Analysis, "",
  "The size and operands of a call to a library function such as bzero or __memcpy_chk, as GlobalISel translates it.">;

}
