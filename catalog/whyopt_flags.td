// What a report reads off a hot function's compile flags. No compiler makes these records.

include "whyopt/Remedies.td"

defvar Name = RemarkArg<"Function", "function", "the hot function">;
defvar Source = RemarkArg<"Source", "string", "the file whose compile made it">;

let Namespace = "whyopt", Pass = "whyopt-report", Layer = Machine, Scope = Function, Weight = Cause, Tags = ["flags"] in {

def BuiltUnoptimized : OptRemark<"BuiltUnoptimized", Missed,
    "%{Function} in %{Source} was built with the optimizer off (-O0)", [Name, Source]> {
  let Explanation = [{
  At `-O0`, or with the attribute `optnone`, every variable lives on the stack, and nothing is
  inlined or vectorized. Link-time optimization leaves such a function as it is.}];
  let Remedies = [InClang<Remedy<"compile %{Source} with -O2, and drop any optnone attribute or `#pragma clang optimize off`", "", ["-O2"]>>,
    RustRelease];
}

def BuiltForSize : OptRemark<"BuiltForSize", Missed,
    "%{Function} in %{Source} was built for size (-O%{Level})",
    [Name, Source, RemarkArg<"Level", "string", "s or z">]> {
  let Explanation = [{
  At `-Os` and `-Oz` the compiler inlines less, hardly unrolls, and vectorizes no loop that needs
  run-time checks or a remainder. The attributes `cold` and `minsize` do the same to one function.}];
  let Remedies = [InC<Remedy<"compile %{Source} with -O2, and drop any cold or minsize attribute of %{Function}",
                         "the larger code fits", ["-O2"]>>,
    RustRelease];
}

def BuiltWithSanitizer : OptRemark<"BuiltWithSanitizer", Missed,
    "%{Function} in %{Source} was built with -fsanitize=%{Sanitizers}",
    [Name, Source, RemarkArg<"Sanitizers", "string", "their names, with commas between">]> {
  let Explanation = [{
  A sanitizer adds a check to each access or operation that it watches. The checks cost time, and
  their branches keep loops from being vectorized, so this profile is not that of a release build.}];
  let Remedies = [InC<Remedy<"measure a build without sanitizers", "they are not wanted in production", ["-fno-sanitize=all"]>>];
}

}
