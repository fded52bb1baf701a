// Argument promotion (opt -passes=go-argpromotion), the example of docs/writing-a-pass.md.

include "whyopt/Remedies.td"

// Pasting with # takes the value of a variable only if it is local to a block such as this.
let Namespace = "whyopt", Pass = "go-argpromotion", Tags = ["call", "memory", "promotion"] in {

defvar FunctionArg = RemarkArg<"Function", "function">;
defvar ParameterArgs = [RemarkArg<"Position", "u32", "the parameter's place in the IR, from 1">, FunctionArg];
defvar LoadArg = RemarkArg<"Load", "value", "the load of the parameter">;
defvar NoneOf = "no parameter of %{Function} is promoted: ";
defvar NotThis = "parameter %{Position} of %{Function} is not promoted: ";

def ArgumentPromoted : OptRemark<"ArgumentPromoted", Passed,
    "parameter %{Position} of %{Function} is passed by value, as %{Type} (calls: %{Calls})",
    ParameterArgs # [RemarkArg<"Type", "string">, RemarkArg<"Calls", "u32", "the calls that now do the load">]> {
  let Scope = Function;
  let Explanation = [{
    The function only read what the pointer points at, so its callers now read that and pass the value.
    A variable whose address was taken only for the call can then live in a register.}];
}

def PromotionOfExported : OptRemark<"PromotionOfExported", Missed, NoneOf # "other modules may call it", [FunctionArg]> {
  let Scope = Function;
  let Explanation = "Every caller must change with the signature, so all of them must be in this module.";
  let Remedies = [InC<Remedy<"make %{Function} static", "no other file calls it">>];
}

def PromotionOfIndirect : OptRemark<"PromotionOfIndirect", Missed,
    NoneOf # "it is used other than by a direct call, in %{Use}", [FunctionArg, RemarkArg<"Use", "value", "the instruction, or a constant">]> {
  let Explanation = "A call through a pointer, or with another type, would still pass the old arguments.";
}

def PromotionOfFixedSignature : OptRemark<"PromotionOfFixedSignature", Missed,
    NoneOf # "its signature is fixed by %{Reason}", [FunctionArg, RemarkArg<"Reason", "string">]> {
  let Explanation = [{
    A musttail call needs its caller's signature, and a variadic or naked function finds its arguments by
    where the calling convention puts them. An optnone function is to be left as it is.}];
}

def PromotionOfSpecialPointer : OptRemark<"PromotionOfSpecialPointer", Missed,
    NotThis # "it has the attribute %{Attribute}", ParameterArgs # [RemarkArg<"Attribute", "string">]> {
  let Scope = Function;
  let Explanation = "The attribute gives the pointer a role in the calling convention, which a value cannot take.";
}

def PromotionOfUsedPointer : OptRemark<"PromotionOfUsedPointer", Missed,
    NotThis # "it is not only loaded from, but used by %{Use}", ParameterArgs # [RemarkArg<"Use", "value", "the instruction">]> {
  let Explanation = "The function needs the address itself: to store through it, offset it, compare it or pass it on.";
}

def PromotionOfOrderedLoad : OptRemark<"PromotionOfOrderedLoad", Missed,
    NotThis # "its %{Load} is %{Order}", ParameterArgs # [LoadArg, RemarkArg<"Order", "string", "volatile or atomic">]> {
  let Explanation = "Such a load must happen where it is written, as often as it is written.";
}

def PromotionOfType : OptRemark<"PromotionOfType", Missed,
    NotThis # "its %{Load} has the type %{Type}, %(and another has %{Other}%|which is no scalar%)",
    ParameterArgs # [LoadArg, RemarkArg<"Type", "string">, RemarkArg<"Other", "string">]> {
  let Explanation = [{
    One number or pointer must serve all the loads. How a vector or an aggregate is passed depends on the
    target features of both functions.}];
}

def PromotionOfChangedValue : OptRemark<"PromotionOfChangedValue", Missed,
    NotThis # "%{Writer} may change what it points at before its %{Load}",
    ParameterArgs # [RemarkArg<"Writer", "value", "the store or call">, LoadArg]> {
  let Notes = [Note<"Load", "the value is loaded here">];
  let Explanation = "The callers would load the value on entry, and alias analysis cannot show that it is still the same at the load.";
  let Remedies = [InC<Remedy<"load the value at the start of %{Function}, or declare the pointer restrict", "nothing in %{Function} changes it">>];
}

def PromotionOfUnsafeLoad : OptRemark<"PromotionOfUnsafeLoad", Missed,
    NotThis # "its %{Load} does not always run, and the pointer of this %{Call} may not be valid",
    ParameterArgs # [LoadArg, RemarkArg<"Call", "value", "the call that passes it">]> {
  let Notes = [Note<"Load", "the conditional load">];
  let Explanation = "A caller would load even when the function does not, and so might fault on a null, dangling or misaligned pointer.";
}

def PromotionInRecursion : OptRemark<"PromotionInRecursion", Missed,
    NotThis # "its %{Load} gives another pointer, and the function is recursive", ParameterArgs # [LoadArg]> {
  let Explanation = "Each promotion would add a load to the recursive call that makes the next one possible, without end.";
}

}
