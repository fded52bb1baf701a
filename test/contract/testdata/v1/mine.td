include "whyopt/OptRemarks.td"

def Tiled : OptRemark<"Tiled", Passed, "loop tiled %{Rows}x%{Columns}%[ for %{Array}%]",
    [RemarkArg<"Rows", "u32">, RemarkArg<"Columns", "u32">, RemarkArg<"Array", "value">]> {
  let Scope = Region;
  let Tags = ["loop"];
  let Explanation = "The loop nest runs over one tile at a time, so that the tile stays in the cache.";
  let Remedies = [Remedy<"pad the rows to a multiple of %{Columns}", "the layout is yours to choose">];
}
