// What a hotspot waits for, from its behaviour and its samples. No compiler makes these records.

include "whyopt/Remedies.td"

// Pasting with # takes the value of a variable only if it is local to a block such as this.
let Namespace = "whyopt", Pass = "whyopt-report", Layer = Machine, Weight = Cause in {

defvar Percent = RemarkArg<"Percent", "u8", "the part of the hotspot's time">;
defvar Access = RemarkArg<"Access", "value", "the load or store, as source text">;
defvar Footprint = RemarkArg<"Footprint", "string", "an estimate of the memory over which its addresses range">;
defvar Share = "%{Percent}%% of this hotspot's time";

// Memory.

class MemoryWait<string name, string how, list<RemarkArg> args, string explanation, list<Remedy> remedies>
    : OptRemark<"WaitsForMemory/" # name, Missed,
        "waits for memory: %(`%{Access}`%|this access%) " # how # " (" # Share # ")", [Access, Percent] # args> {
  let Tags = ["memory", "cache"];
  let Explanation = explanation;
  let Remedies = remedies;
}

defvar Shrink = Remedy<"make the data smaller, so that more of it stays in the cache: narrower fields, indices for pointers, rarely used fields kept apart",
  "the layout is yours to change">;
defvar Stride = RemarkArg<"Stride", "i64", "the bytes from one address to the next">;
defvar Interchange = Remedy<"let the innermost loop walk neighbouring elements: interchange the loops, or work in tiles",
  "the order of the iterations may change">;

def MemoryChase : MemoryWait<"PointerChase", "misses the cache in a pointer chase over about %{Footprint}", [Footprint], [{
  Each address comes from the load before, so the processor cannot ask for the next node until this one
  has arrived, and a miss of every cache takes some hundreds of cycles. Neither vectors nor inlining help.}],
  [Remedy<"visit fewer nodes, or lay them out in the order of their visits: an array, wider nodes, or a table with open addressing",
          "the structure is yours to change">,
   Remedy<"follow several chains in turn, so that their misses overlap", "there are independent lookups">, Shrink]>;

def MemoryScattered : MemoryWait<"Scattered", "misses the cache, at addresses scattered over about %{Footprint}",
    [Footprint, RemarkArg<"Index", "value", "the load that the address comes from">], [{
  The addresses follow no rule that a prefetcher could learn, as with a hash table or an array of
  pointers, and range over more than the nearer caches hold.}],
  [Given<"early-address", InC<Remedy<"prefetch the address that a later iteration will need, with `__builtin_prefetch`", "", [], "prefetch">>>,
   Shrink,
   Remedy<"batch the accesses: compute several addresses before using any, or sort the work by address", "they do not depend on each other">]> {
  let Template = "waits for memory: %(`%{Access}`%|this access%) misses the cache, at addresses scattered over about %{Footprint}"
    # "%[, which come from `%{Index}`%] (" # Share # ")";
}

def MemoryStride : MemoryWait<"Stride", "misses the cache, with a stride of %{Stride} bytes over about %{Footprint}", [Stride, Footprint],
  "Each access takes another cache line, and with a stride of 4 KB or more another page, and uses only a few bytes of it.",
  [Interchange, Remedy<"keep the field that the loop uses in an array of its own", "the stride is the size of a struct">]>;

def MemorySets : MemoryWait<"CacheSets", "misses the cache: its stride of %{Stride} bytes puts every line into the same few cache sets", [Stride], [{
  A cache chooses a line's set by the low bits of its address. With a stride that is a multiple of a
  large power of two, the lines evict each other although most of the cache is free.}],
  [Remedy<"pad each row by one cache line, so that its length is no multiple of a large power of two", "the layout is yours to change">, Interchange]>;

def MemoryStream : MemoryWait<"Stream", "streams through about %{Footprint}, and the cache cannot be filled as fast as the loop could run", [Footprint],
  "The accesses are in order, and are prefetched, but the loop does little with each byte. Fewer instructions would gain nothing.",
  [Remedy<"pass over the data fewer times: fuse this loop with its neighbours, or work in blocks that fit the cache", "other loops use the same data">,
   Remedy<"use narrower elements, and leave out fields that the loop does not use", "the layout is yours to change">]>;

def MemoryCounted : MemoryWait<"Counted", "misses the cache, as the counters show", [],
  "The profile's counters of cache misses point here. `whyopt profile --deep` adds the pattern and the footprint.", [Shrink]>;

def MemoryUnseen : MemoryWait<"Unseen", "holds the processor up as only a cache miss does", [],
  "Bursts saw this access too seldom to tell its footprint, but hits would not take nearly so long. A longer run shows more.",
  [Shrink, Remedy<"ask for the address earlier, or lay the data out in the order of its use", "that order is known">]>;

def SlowLoad : OptRemark<"WaitsForMemory/Load", Missed,
    Share # " is spent waiting for one load%[, `%{Access}`%]: it misses the cache, or reads what was only just stored", [Percent, Access]> {
  let Tags = ["memory", "cache"];
  let Explanation = "The samples gather behind this load. They cannot show why it is slow; its addresses would.";
  let Remedies = [Remedy<"take the profile with `whyopt profile --deep`, which shows the load's pattern and footprint">];
}

// Branches.

defvar Condition = RemarkArg<"Condition", "value", "the test, as source text">;
defvar Rate = RemarkArg<"Rate", "u8", "the part of its runs in which no history foretold the outcome">;

class Misprediction<string name, string what, string more, list<RemarkArg> args, string explanation, list<Remedy> remedies>
    : OptRemark<"Mispredicted/" # name, Missed,
        what # " is mispredicted%[ about %{Rate}%% of the times that it runs%]" # more # " (costing as much as " # Share # ")", [Condition, Rate, Percent] # args> {
  let Tags = ["branch"];
  let Explanation = explanation;
  let Remedies = remedies;
}

defvar TheBranch = "%(the branch on `%{Condition}`%|this branch%)";
defvar Group = Remedy<"sort or group the data, so that equal outcomes come in runs", "the order is yours to choose">;

def LostSelect : Misprediction<"Select", TheBranch, ": the source has a select, of which the compiler made a branch", [], [{
  A compiler turns a conditional expression into a branch where it expects that to be predictable, as
  clang does on x86 when the test waits for a load. A conditional move costs a cycle; a wrong guess, 15 to 20.}],
  [InC<Remedy<"compute the value without a branch, by a mask or a product with the test's result", "", [], "select">>,
   InClang<Remedy<"wrap the condition in `__builtin_unpredictable`", "it is unpredictable on your other inputs too">>,
   InRust<Remedy<"choose with `std::hint::select_unpredictable`", "it is unpredictable on your other inputs too">>]>;

def MispredictedChoice : Misprediction<"Choice", TheBranch, ", and guards only a few instructions", [],
  "The test follows no pattern, and both of its sides are cheaper than a wrong guess, which costs 15 to 20 cycles.",
  [InC<Remedy<"do the work of both sides and select the result, or add the test's result, 0 or 1, in place of branching", "", [], "select">>,
   InRust<Remedy<"do the work of both sides and choose with `std::hint::select_unpredictable`, or add `usize::from(test)`", "neither side can panic">>,
   InGo<Remedy<"let the `if` only assign to a local variable, which the compiler makes a conditional move, and use that afterwards", "neither side can panic">>,
   Group]>;

def MispredictedExit : Misprediction<"Exit", "the end of %(the loop with `%{Condition}`%|this loop%)", "%[: its length varies, around %{Trips} iterations%]",
    [RemarkArg<"Trips", "u32">],
  "The loop is short and of another length each time, so the processor guesses its end wrong nearly once for each time that it runs.",
  [Given<"own-function", Remedy<"do a fixed amount of work at once, such as a word or a vector, and find the end without a branch, by a mask or a count of zeros",
          "reading or writing a little past the end is harmless">>,
   Given<"own-function", Remedy<"make the usual length the same each time: by a larger table, by padding, or by grouping items of equal length", "the layout is yours to change">>]>;

def MispredictedTarget : Misprediction<"Target", "the target of %(`%{Condition}`%|this jump or call%)", "%[, among %{Targets} targets%]",
    [RemarkArg<"Targets", "u32">],
  "A switch, an interpreter's dispatch or a call through a pointer goes to another place than the last ones foretell.",
  [Remedy<"dispatch less often: group the items by case, or merge cases that usually follow each other into one", "the order, or the set of cases, is yours to change">,
   Remedy<"replace cases that only differ in values by a table of those values">]>;

def MispredictedBranch : Misprediction<"Branch", TheBranch, "", [],
  "The test depends on data that follows no pattern. Each wrong guess discards the work begun after it, at 15 to 20 cycles.",
  [Remedy<"decide less often, or without branching: merge tests into one, look the outcome up in a table, or compute both sides and select">, Group]>;

// Chains.

defvar Step = RemarkArg<"Step", "value", "the slowest step of the chain, as source text">;

class Chain<string name, string through, string explanation, list<Remedy> remedies>
    : OptRemark<"DependenceChain/" # name, Missed,
        "waits for a dependence chain " # through # "%[, at `%{Step}`%]: about %{Cycles} cycles a pass, where its instructions alone would take %{Ideal}",
        [Step, RemarkArg<"Cycles", "f32", "by a model of a processor">, RemarkArg<"Ideal", "f32", "if no instruction waited for another">]> {
  let Tags = ["latency"];
  let Explanation = explanation;
  let Remedies = remedies;
}

defvar Interleave = Remedy<"work on two or more independent items at once, so that their chains overlap", "there are several">;

def FloatChain : Chain<"Float", "of floating-point operations",
  "Each operation needs the result of the one before, and takes three or four cycles, while the processor could start several a cycle.",
  [Remedy<"shorten the chain: regroup the formula so that fewer steps depend on the last result, or if it is a sum, keep several partial ones",
          "a result that differs in rounding is acceptable">, Interleave]>;

def DividerChain : Chain<"Divisions", "through divisions or square roots",
  "Each takes 10 to 20 cycles, and the code that follows has nothing else to do meanwhile.",
  [Remedy<"take them off the path: compare squares or products, share one reciprocal, and do not normalize what has length 1 already",
          "results may differ in their last bits">, Interleave]>;

def IntegerChain : Chain<"Integer", "of integer operations",
  "Each step of a hash, a checksum or a bit reader needs the state that the last one left.",
  [Remedy<"take more input in each step, or move off the chain what does not depend on the last value">, Interleave]>;

def LoadChain : Chain<"Loads", "of loads, each of which gives the next address",
  "The loads hit the cache, but each takes four or five cycles before the next can start.",
  [Remedy<"take fewer steps: let one lookup do the work of several, or keep the result of the walk", "the table or structure is yours to change">, Interleave]>;

def StoreChain : Chain<"Stores", "through memory, where a value is stored and loaded again",
  "A load of what was just stored waits about four cycles, where a register would take none.",
  [Remedy<"keep the value in a local variable, and store it when the work is done", "nothing else reads it meanwhile">,
   Remedy<"if it is an element of a table, such as a count, update several copies of the table in turn", "they can be merged afterwards">]>;

def StoreForwarding : OptRemark<"StoreForwarding", Missed,
    "a load of %{Bytes} bytes%[, `%{Access}`,%] stalls on %{Store} of %{StoreBytes} bytes, for " # Share,
    [RemarkArg<"Bytes", "u32">, Access, RemarkArg<"StoreBytes", "u32">, Percent, RemarkArg<"Store", "value", "where the store is">]> {
  let Tags = ["latency", "memory"];
  let Headline = "store forwarding fails: this %{Bytes}-byte load%[, `%{Access}`,%] only partly overlaps the %{StoreBytes}-byte store just before it, and stalls (" # Share # ")";
  let Notes = [Note<"Store", "the store is here">];
  let Explanation = [{
  A load gets its value from a store that is still on its way only if that store holds all of it. Otherwise
  it waits until the store has reached the cache, some 15 cycles. Compilers cause this when they merge
  neighbouring loads or stores into wider ones.}];
  let Remedies = [
    Given<"packed-access", InGCC<Remedy<"keep the accesses scalar, with -fno-tree-slp-vectorize", "", ["-fno-tree-slp-vectorize"]>>>,
    Given<"packed-access", InClang<Remedy<"keep the accesses scalar, with -fno-slp-vectorize", "", ["-fno-slp-vectorize"]>>>,
    Remedy<"load the value in the pieces in which it was stored, or put it together in a local variable and store it whole">];
}

// Threads.

class SharedLine<string name, string message, list<RemarkArg> args, string explanation, list<Remedy> remedies>
    : OptRemark<name, Missed, message # " (" # Share # "), as does %{Other}", [Access, Percent, RemarkArg<"Other", "value", "where the other thread is">] # args> {
  let Tags = ["memory", "contention"];
  let Headline = message # " (" # Share # ")";
  let Notes = [Note<"Other", "the other thread is here">];
  let Explanation = explanation;
  let Remedies = remedies;
}

def FalseSharing : SharedLine<"FalseSharing",
    "false sharing: %(`%{Access}`%|this access%) is on a cache line with what another thread uses, %{Apart} bytes away", [RemarkArg<"Apart", "u32">],
  "The threads have data of their own, but it lies in one cache line, which each write takes away from the other cores.",
  [Remedy<"give each thread's data a cache line of its own: align and pad it to 64 bytes, or 128 on arm64">,
   Remedy<"work in a local variable, and store the result once", "no other thread needs each step as it happens">]>;

def TrueSharing : SharedLine<"Contention", "contention: several threads use %(`%{Access}`%|this place in memory%), and write it", [],
  "A cache line can be written by one core at a time, and takes about a hundred cycles to move to another.",
  [Remedy<"give each thread its own copy, on its own cache line, and combine them at the end or now and then",
          "no thread needs each step as it happens">]>;

// Calls, and work.

def OneTarget : OptRemark<"OneTarget", Missed,
    "%(`%{Call}`%|this%) is an indirect call%[ through %{Through}%] that keeps going to one target, %{Callee}: it cannot be inlined, and calling costs more than the work does",
    [RemarkArg<"Call", "value", "the call, as source text">, RemarkArg<"Through", "string", "the language's means">, RemarkArg<"Callee", "function">]> {
  let Anchor = AnchorCall;
  let Tags = ["call"];
  let Explanation = [{
  The call is through a pointer, a virtual function, an interface or a wrapper, but its target stayed the
  same for as long as it was watched. The target is small, so a direct call would be inlined.}];
  let Remedies = [
    InCxx<Remedy<"pass the callable as a template argument, or call a final class, or move the loop into the function", "the targets are known where it is called">>,
    InC<Remedy<"test for the usual target and call that directly, or move the loop into the function", "the target is the same on your other inputs too">>,
    InRust<Remedy<"take `impl Trait` or an enum in place of `dyn`, or move the loop into the trait's method", "the types are known where it is called">>,
    InGo<Remedy<"assert the concrete type once, before the loop, and call that", "the type is the same on your other inputs too", [], "assert-type">>,
    InGo<Remedy<"let the method take the whole slice">>];
}

class Busy<string name, string what, list<RemarkArg> args, string explanation, list<Remedy> remedies>
    : OptRemark<"Throughput/" # name, Analysis, "limited by the number of its instructions, about %{Count} a pass" # what,
        [RemarkArg<"Count", "u32">] # args> {
  let Tags = ["throughput"];
  let Explanation = "The processor waits for no cache miss, misprediction or long chain, so only fewer instructions would help. " # explanation;
  let Remedies = remedies;
}

defvar Part = RemarkArg<"Part", "u32", "how many of them are of the sort">;
defvar Profiled = Remedy<"build with profile-guided optimization, which makes the usual path straight and short; `whyopt try` tests that",
  "your other inputs take the same paths">;

def BusyMixed : Busy<"Mixed", " (%{Mix}); no single one is slow", [RemarkArg<"Mix", "string", "the commonest sorts">],
  "No one sort of work stands out.",
  [Remedy<"do more in each step, such as a word or a vector in place of an element, or run it less often: keep results, or stop earlier">,
   Given<"older-target", NativeTarget>, Given<"older-target", RustNativeTarget>]>;

def BusyTests : Busy<"Tests", ", of which %{Part} make tests that came out the same way in all %{Passes} passes that were watched",
  [Part, RemarkArg<"Passes", "u32">], "A test that is always foreseen is cheap, but not free.",
  [Remedy<"make those tests once, outside the hot path, or give the usual case a short path of its own", "they depend on what seldom changes">, Profiled]>;

def BusyState : Busy<"State", ", of which %{Part} load or store the same few addresses each time", [Part],
  "Fields and globals go through memory wherever a call or a store might reach them.",
  [Remedy<"keep that state in local variables over many passes, and write it back at the end or before a call", "nothing else uses it meanwhile">]>;

def BusyFloat : Busy<"Float", ", of which %{Part} are floating-point operations on one number at a time", [Part],
  "A vector instruction does four or eight of those in the same time.",
  [Remedy<"work on four or eight independent items at once, with each coordinate in an array of its own", "there are so many, and the layout is yours to change">,
   Remedy<"compute once what is the same in every pass, and reject early with a cheaper test">,
   Given<"older-target", NativeTarget>, Given<"older-target", RustNativeTarget>]>;

def BusyHandler : Busy<"Handler", ", and runs once for each operation of its kind%[; in %{Percent}%% of those, one other handler comes next%]",
  [RemarkArg<"Percent", "u8">], "An interpreter's time goes with the number of operations that it dispatches.",
  [Remedy<"dispatch fewer operations: merge this one with the one that usually follows, or specialize it for its usual operands",
          "the instruction set is yours to change">, Profiled]>;

def ShortLoop : OptRemark<"ShortLoop", Analysis, "the loop runs about %{Trips} times each time that it starts", [RemarkArg<"Trips", "f32">]> {
  let Scope = Region;
  let Tags = ["loop"];
  let Explanation = "Bursts of single steps counted its iterations. Starting and ending so short a loop costs as much as its work.";
}

def NeverOverlapped : OptRemark<"NeverOverlapped", Analysis, "they never overlapped in the %{Stores} stores that were watched", [RemarkArg<"Stores", "u32">]> {
  let Tags = ["alias"];
  let Explanation = "That bears the assumption out on this input, and is no proof of it.";
}

def Overlapped : OptRemark<"Overlapped", Analysis, "they did overlap in this run, so no promise that they are apart would be true", []> {
  let Tags = ["alias"];
  let Explanation = "Bursts of single steps saw both accesses touch the same bytes.";
}

def FixedDivisor : OptRemark<"FixedDivisor", Analysis, "the divisor never changed in the %{Runs} divisions that were watched", [RemarkArg<"Runs", "u32">]> {
  let Tags = ["division"];
  let Explanation = "What is the same for many divisions can be prepared once, so that each becomes a multiplication.";
}

}
