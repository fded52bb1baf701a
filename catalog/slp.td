// The SLP vectorizer, which packs like operations of straight-line code into vectors.

include "whyopt/OptRemarks.td"

defvar Cost = RemarkArg<"Cost", "i64", "the vector code's cost less the scalar code's; below zero is a gain">;
defvar TreeSize = RemarkArg<"TreeSize", "u32", "the groups of operations that were packed">;

let Pass = "slp-vectorizer", Family = "slp", Tags = ["vectorize", "slp"] in {

def StoresVectorized : LLVMRemark<"StoresVectorized", Passed,
    "Stores SLP vectorized with cost %{Cost} and with tree size %{TreeSize}", [Cost, TreeSize],
  "Stores to adjacent addresses became one vector store, and the operations that feed them vector operations."> {
  let Anchor = AnchorStore;
  let Headline = "adjacent stores are combined into a vector store";
}

def VectorizedList : LLVMRemark<"VectorizedList", Passed,
    "SLP vectorized with cost %{Cost} and with tree size %{TreeSize}", [Cost, TreeSize], [{
  Like operations that do not depend on each other became vector operations. With a cost near zero,
  the shuffles that gather their operands take nearly all of the gain.}]> {
  let Headline = "like operations are combined into vector operations";
}

def VectorizedHorizontalReduction : LLVMRemark<"VectorizedHorizontalReduction", Passed,
    "Vectorized horizontal reduction with cost %{Cost} and with tree size %{TreeSize}", [Cost, TreeSize],
  "A chain such as a[0] + a[1] + a[2] + a[3] became vector operations and one reduction across the lanes."> {
  let Headline = "this chain of operations is a vector reduction";
}

def HorSLPNotBeneficial : LLVMRemark<"HorSLPNotBeneficial", Missed,
    "Vectorizing horizontal reduction is possible but not beneficial with cost %{Cost} and threshold %{Threshold}",
    [RemarkArg<"Cost", "string", "the vector code's cost less the scalar code's, or Invalid">, RemarkArg<"Threshold", "i32">], [{
  Gathering the terms of this sum, product, minimum or maximum into a vector and reducing it would
  cost no less than the scalar chain. That is usual when the terms are few or not adjacent in memory.}]> {
  let Weight = Symptom;
  let Headline = "this reduction stays scalar: a vector form would be no cheaper";
  let Remedies = [Remedy<"store the terms next to each other, so that one load fetches them">];
}

let Weight = Info, Tags = ["vectorize", "slp", "noise"] in {

def NotBeneficial : LLVMRemark<"NotBeneficial", Missed,
    "List vectorization was possible but not beneficial with cost %{Cost} >= %{Treshold}",
    [Cost, RemarkArg<"Treshold", "i32", "the cost to beat; the key is misspelt in LLVM">], [{
  Packing these operations would cost as much in inserts and extracts as it saves. The pass tries
  nearly every pair of like operations, so this seldom points at a loss.}]>;

def NotPossible : LLVMRemark<"NotPossible", Missed,
    "Cannot SLP vectorize list: vectorization was impossible with available vectorization factors", [], [{
  The operands of these operations have too little in common to be packed at any width. The pass
  tries nearly every pair of like operations, so this seldom points at a loss.}]>;

def NotPossibleYet : LLVMRemark<"NotPossible/ReductionFirst", Missed,
    "Cannot SLP vectorize list: only 2 elements of %(buildvalue%|buildvector%), trying reduction first.", [],
  "A pair of values is put off until the pass has looked for a reduction that uses them. It may be packed later.">;

def UnsupportedType : LLVMRemark<"UnsupportedType", Missed,
    "Cannot SLP vectorize list: type %{Type} is unsupported by vectorizer", [RemarkArg<"Type", "string">],
  "The values cannot be the elements of a vector: they are long doubles, aggregates, or vectors already.">;

def SmallVF : LLVMRemark<"SmallVF", Missed,
    "Cannot SLP vectorize list: vectorization factor less than 2 is not supported", [],
  "Two of these values do not fit in one of the target's vector registers.">;

}

}
