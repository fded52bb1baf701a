// Every type, outcome, scope and class of clause.
include "whyopt/OptRemarks.td"

let Layer = Both in {

def Scalars : OptRemark<"Scalars", Passed, "%{i} %{u} %{f} %{d} %{b} \"%{the string}\" 100%% größer??!",
  [RemarkArg<"i", "i8">, RemarkArg<"u", "u64">, RemarkArg<"f", "f32">, RemarkArg<"d", "f64">, RemarkArg<"b", "bool">,
   RemarkArg<"the string", "string">]>;

def Values : OptRemark<"Values", Missed, "%{V} in %{F}: %{Shape}",
  [RemarkArg<"V", "value">, RemarkArg<"F", "function">, RemarkArg<"Shape", "i32[]">]> { let Scope = Region; }

def Clauses : OptRemark<"Clauses", Analysis, "%(%{Cost}%|unknown%)%[ (%{Why})%]:%*[ %{Name}%[=%{Size}%]%]",
  [RemarkArg<"Cost", "u32">, RemarkArg<"Why", "string">, RemarkArg<"Name", "string">, RemarkArg<"Size", "u16">]> { let Scope = Function; }

def Refused : OptRemark<"Refused", Failed, "refused"> { let Scope = Module; }

}
