// How the built-in catalog says whom a remedy is for, and the remedies that several kinds share.

#ifndef WHYOPT_REMEDIES_TD
#define WHYOPT_REMEDIES_TD

include "whyopt/OptRemarks.td"

class Like<Remedy r> : Remedy<r.Message, r.Assumes, r.Flags, r.Action> {
  let IfKey = r.IfKey;
  let IfContains = r.IfContains;
  let Languages = r.Languages;
  let Compilers = r.Compilers;
  let Premises = r.Premises;
}

class InC<Remedy r> : Like<r> { let Languages = ["c", "c++"]; }
class InCxx<Remedy r> : Like<r> { let Languages = ["c++"]; }
class InClang<Remedy r> : InC<r> { let Compilers = ["clang"]; }
class InGCC<Remedy r> : InC<r> { let Compilers = ["gcc"]; }
class InRust<Remedy r> : Like<r> { let Languages = ["rust"]; }
class InGo<Remedy r> : Like<r> { let Languages = ["go"]; }

class Given<string premise, Remedy r> : Like<r> { let Premises = r.Premises # [premise]; }
class If<string key, string text, Remedy r> : Like<r> {
  let IfKey = key;
  let IfContains = text;
}

class Native<string flag> : Remedy<"compile for the processor's own vector instructions, with " # flag,
  "the program runs only on processors like this one", [flag]>;
defvar NativeTarget = InC<Native<"-march=native">>;
defvar RustNativeTarget = InRust<Native<"-Ctarget-cpu=native">>;

defvar FullCostModel = InGCC<Remedy<"compile with -fvect-cost-model=dynamic, as -O3 does", "larger code is acceptable", ["-fvect-cost-model=dynamic"]>>;

// A flag that lets GCC vectorize a loop. At -O2 it also takes the cost model of -O3.
class VectorFlags<string flag, string assumes> {
  list<Remedy> Remedies = [
    Given<"full-model", InGCC<Remedy<"compile with " # flag, assumes, [flag]>>>,
    Given<"cheap-model", InGCC<Remedy<"compile with " # flag # " -fvect-cost-model=dynamic", assumes, [flag, "-fvect-cost-model=dynamic"]>>>];
}

defvar RustReslice = InRust<Remedy<"before the loop, cut the slices to one length, or zip their iterators", "", [], "reslice">>;
defvar RustPartialSums = InRust<Remedy<"keep eight partial results, over `chunks_exact(8)`, and combine them after the loop",
  "", [], "reassociate">>;
defvar RustRelease = InRust<Remedy<"build with -Copt-level=3, the default of cargo's --release", "larger code is acceptable", ["-Copt-level=3"]>>;
defvar RustInline = Given<"own-callee", InRust<Remedy<"mark the callee `#[inline]`, so that other crates and codegen units can inline it", "", [], "always-inline">>>;
defvar RustLinkTime = InRust<Remedy<"build with -Clto=fat", "a slower link is acceptable", ["-Clto=fat"]>>;
defvar RustInlineAlways = Given<"own-callee", InRust<Remedy<"mark the callee `#[inline(always)]`", "", [], "always-inline">>>;
defvar RustAllowInlining = Given<"own-callee", InRust<Remedy<"remove `#[inline(never)]` from the callee", "the reason for it no longer holds">>>;
defvar FillAtOnce = [
  InRust<Remedy<"`extend` or `collect` from an iterator of known length, such as a `map` over `chunks_exact` or `zip`, in place of `push`", "", [], "reserve">>,
  InCxx<Remedy<"resize the container before the loop, and store through a pointer or an iterator", "the number of elements, or a bound on it, is known">>];
defvar RaiseInlineLimit = Given<"standard-callee", InC<Remedy<"raise the compiler's inlining limit, as %{Callee} is the standard library's",
  "larger code is acceptable", [], "always-inline">>>;

#endif
