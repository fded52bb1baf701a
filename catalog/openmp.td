// OpenMP, on the host and on a GPU, and the facts that kernel-info lists for GPU code.

include "whyopt/Remedies.td"

class OMP<int number, RemarkOutcome outcome, string message, string explanation, list<RemarkArg> args = []>
    : LLVMRemark<"OMP" # number, outcome, message # " [OMP" # number # "]", args, explanation>;

let Pass = "openmp-opt", Anchor = AnchorCall, Tags = ["openmp"] in {

def OMP150 : OMP<150, Passed, "Parallel region merged with parallel region%[s%] at %{OpenMPParallelMerge}%*[, %{OpenMPParallelMerge}%].",
  "Parallel regions that follow each other became one, so the threads are woken once. Code between them runs on one thread.",
  [RemarkArg<"OpenMPParallelMerge", "string", "where each other region is">]>;
def OMP160 : OMP<160, Passed, "Removing parallel region with no side-effects.",
  "The region writes nothing that is seen outside it. If that is a surprise, a result is private where it should be shared or a reduction.">;
def OMP170 : OMP<170, Passed, "OpenMP runtime call %{OpenMPOptRuntime} deduplicated.",
  "The call gives the same answer throughout the function, and is now made once.", [RemarkArg<"OpenMPOptRuntime", "function">]>;

def OpenMPICVTracker : LLVMRemark<"OpenMPICVTracker", Analysis, "OpenMP ICV %{OpenMPICV} Value: %{Value}",
    [RemarkArg<"OpenMPICV", "string">, RemarkArg<"Value", "string">],
  "The initial value of one of OpenMP's control variables, as -mllvm -openmp-print-icv-values asks."> {
  let Scope = Function;
  let Anchor = AnchorFunction;
}

let Tags = ["openmp", "gpu"] in {

def OMP110 : OMP<110, Passed, "Moving globalized variable to the stack.",
  "No other thread can reach the variable after all, so it is a plain local again and not an allocation by the runtime.">;
def OMP111 : OMP<111, Passed, "Replaced globalized variable with %{SharedMemory} byte%[s%] of shared memory.",
  "Other threads may reach the variable, but only the team's main thread creates it, so it has a fixed place in shared memory.",
  [RemarkArg<"SharedMemory", "u64">]>;
def OMP112 : OMP<112, Missed, "Found thread data sharing on the GPU. Expect degraded performance due to data globalization.",
  "A local's address may reach another thread, which cannot read this one's stack. The runtime allocates it on each entry instead."> {
  let Weight = Cause;
  let Remedies = [Remedy<"pass the variable by value, or make it firstprivate in the inner region", "the other threads only read it">];
}
def OMP113 : OMP<113, Missed, "Could not move globalized variable to the stack. Variable is potentially captured in call. "
                              # "Mark parameter as `__attribute__((noescape))` to override.",
  "A local's address is passed to a function that cannot be seen, and which might hand it to another thread."> {
  let Weight = Cause;
  let Remedies = [InC<Remedy<"mark that parameter `__attribute__((noescape))`", "the callee keeps no copy of the pointer">>];
}
def OMP120 : OMP<120, Passed, "Transformed generic-mode kernel to SPMD-mode.",
  "All threads now run the kernel from its start, with guards around serial side effects, and none waits for work to be handed out.">;
def OMP121 : OMP<121, Analysis, "Value has potential side effects preventing SPMD-mode execution"
                                # "%[. Add `%([[omp::assume(\"ompx_spmd_amenable\")]]%|__attribute__((assume(\"ompx_spmd_amenable\")))%)` to the called function to override%].",
  "This instruction is outside any parallel region, and can be neither repeated by all threads nor guarded, so the kernel stays in the slower mode."> {
  let Anchor = AnchorInstruction;
  let Weight = Cause;
  let Remedies = [Remedy<"use a combined construct such as `target teams distribute parallel for`, with no code between its levels">];
}
def OMP130 : OMP<130, Passed, "Removing unused state machine from generic-mode kernel.",
  "The kernel reaches no parallel region, so its worker threads exit at once. It uses one thread of each team.">;
def OMP131 : OMP<131, Passed, "Rewriting generic-mode kernel with a customized state machine.",
  "All parallel regions of the kernel are known, so workers call them directly and not through a pointer.">;
def OMP132 : OMP<132, Analysis, "Generic-mode kernel is executed with a customized state machine that requires a fallback.",
  "Workers keep an indirect call for parallel regions that may be unknown, which costs registers. llvm/OMP133 names the calls at fault.">;
def OMP133 : OMP<133, Analysis, "Call may contain unknown parallel regions. Use `[[omp::assume(\"omp_no_parallelism\")]]` to override.",
  "The callee cannot be seen, so might start a parallel region, and the kernel's workers must be ready to run any function."> {
  let Remedies = [InC<Remedy<"mark the callee `[[omp::assume(\"omp_no_parallelism\")]]`", "it starts no parallel region">>];
}
def OMP180 : OMP<180, Passed, "Replacing OpenMP runtime call %{Call}%[ with %{FoldedValue}%].",
  "All kernels that reach this query of the runtime give it one answer, which replaces it.",
  [RemarkArg<"Call", "function">, RemarkArg<"FoldedValue", "u64">]>;

let Scope = Function, Anchor = AnchorFunction in {

def OMP100 : OMP<100, Analysis, "Potentially unknown OpenMP target region caller.",
  "The device function is visible outside its file, so the kernels that call it are not all known, and it cannot be fitted to one."> {
  let Remedies = [InC<Remedy<"make the function static", "no other file calls it">>];
}
def OMP101 : OMP<101, Analysis, "Parallel region is used in %(unexpected%|unknown%) ways. Will not attempt to rewrite the state machine.",
  "The region's address goes somewhere other than to the runtime, so workers still call it through a pointer.">;
def OMP102 : OMP<102, Analysis, "Parallel region is not called from a unique kernel. Will not attempt to rewrite the state machine.",
  "Several kernels may reach the region, so workers still call it through a pointer.">;
def OMP140 : OMP<140, Analysis, "Could not internalize function. Some optimizations may not be possible.",
  "The function is weak, so may be replaced at the link, and no private copy of it can be analyzed with its callers."> {
  let Remedies = [InC<Remedy<"remove the weak attribute", "nothing overrides the function">>];
}
def OpenMPGPU : LLVMRemark<"OpenMPGPU", Analysis, "OpenMP GPU kernel %{OpenMPGPUKernel}\n", [RemarkArg<"OpenMPGPUKernel", "function">],
  "The function is a kernel, listed as -mllvm -openmp-print-gpu-kernels asks.">;

}

}

}

class KernelFact<string name, string message, list<RemarkArg> args, string explanation> : LLVMRemark<name, Passed,
    "in %[artificial %]function '%{Function}', " # message, [RemarkArg<"Function", "function">] # args, explanation> {
  let Pass = "kernel-info";
  let Versions = [22];
  let Tags = ["gpu"];
}

def Alloca : KernelFact<"Alloca",
  "%[artificial %]alloca ('%{Value}') %(for '%{Variable}'%|without debug info%) with %(static size of %{Size} bytes%|dynamic size%)",
  [RemarkArg<"Value", "string">, RemarkArg<"Variable", "string">, RemarkArg<"Size", "u64">],
  "A local is still in memory. On a GPU that is far slower than a register, and a dynamic size makes the stack's size unknown."> {
  let Versions = [21, 22];
}

def FlatAddrspaceAccess : KernelFact<"FlatAddrspaceAccess",
  "'%{Operation}' %(instruction%|call%)%[ ('%{Value}')%] accesses memory in flat address space",
  [RemarkArg<"Operation", "string">, RemarkArg<"Value", "string">],
  "It is not known whether this pointer is to global, shared or private memory, so the hardware must find out at each access."> {
  let Versions = [21, 22];
}

let RemarkName = "*" in {

def KernelCall : KernelFact<"KernelInfo/Call", "%(direct%|indirect%) %(call%|invoke%)%[ to defined function%| to inline assembly%], callee is %{Callee}",
  [RemarkArg<"Callee", "string">], "A call is left in GPU code, where it needs a stack and raises the registers that the whole kernel reserves."> {
  let Versions = [21, 22];
}

def KernelProperty : KernelFact<"KernelInfo/Property", "%{Property} = %{Value}", [RemarkArg<"Property", "string">, RemarkArg<"Value", "i64">],
  "One of a GPU function's totals or launch bounds. The remark is named after the property."> {
  let Versions = [21, 22];
}

}
