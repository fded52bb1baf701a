// Prints what the builders of every.td make. Its argument says whether remarks are on.
#include "Every.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using namespace every;

template <class B, class... Args> constexpr bool builds = std::is_constructible_v<B, Args...>;
template <class I, class U, class F, class B, class S>
constexpr bool scalars = builds<Scalars, Instruction &, I, U, F, double, B, S>;

static_assert(scalars<int8_t, unsigned, float, bool, std::string>);
static_assert(scalars<int, int, double, bool, const char *>, "literals");
static_assert(!scalars<int64_t, unsigned, float, bool, StringRef>, "too wide");
static_assert(!scalars<int8_t, int64_t, float, bool, StringRef>, "signed for unsigned");
static_assert(!scalars<double, unsigned, float, bool, StringRef>, "a float for an integer");
static_assert(!scalars<bool, unsigned, float, bool, StringRef>, "a boolean for an integer");
static_assert(!scalars<const char *, unsigned, float, bool, StringRef>, "a string for an integer");
static_assert(!scalars<int8_t, unsigned, int, bool, StringRef>, "an integer for a float");
static_assert(!scalars<int8_t, unsigned, float, const char *, StringRef>, "a string for a boolean");
static_assert(!scalars<int8_t, unsigned, float, bool, int>, "an integer for a string");
static_assert(builds<Values, Loop *, LoadInst &, Function *, std::vector<int>>);
static_assert(!builds<Values, Loop *, Value *, Value *, ArrayRef<int>>, "a value for a function");
static_assert(!builds<Values, Loop *, Value *, Function *, ArrayRef<long>>, "other elements");
static_assert(!builds<Values, Loop *, Value *, Function *>, "too few");
static_assert(!builds<Values, Function *, Value *, Function *, ArrayRef<int>>, "another scope");
static_assert(!builds<MachineValues, Loop *, Value *, Function *, ArrayRef<int>>, "another layer");

// This is only compiled; the example pass runs a machine builder.
void machine(MachineOptimizationRemarkEmitter &E, MachineInstr &I, MachineLoop &L, Function &F) {
  emit(E, MachineScalars(I, 1, 2, 3.0, 4.0, true, ""));
  emit(E, MachineValues(L, F, F, {}));
  emit(E, MachineClauses(I.getMF(), 1, {}, {}, {}));
  emit(E, MachineRefused(I.getMF()));
}

// LLVM hands a handler every remark that was built, wanted or not.
struct Printer : DiagnosticHandler {
  bool On;
  explicit Printer(bool On) : On(On) {}
  bool isAnyRemarkEnabled() const override { return On; }
  bool handleDiagnostics(const DiagnosticInfo &D) override {
    auto &R = static_cast<const DiagnosticInfoOptimizationBase &>(D);
    outs() << R.getPassName() << " " << R.getRemarkName() << " "
           << (R.isPassed() ? "passed" : R.isMissed() ? "missed" : R.isAnalysis() ? "analysis" : "failed");
    for (auto &Arg : R.getArgs())
      if (Arg.Key != "String")
        outs() << " <" << Arg.Key << ">";
    outs() << " " << R.getMsg() << "\n";
    return true;
  }
};

int main(int, char **Args) {
  LLVMContext Context;
  Context.setDiagnosticHandler(std::make_unique<Printer>(StringRef(Args[1]) == "on"));
  SMDiagnostic Error;
  auto M = parseAssemblyString("define void @f(i32 %x) { ret void }", Error, Context);
  Function &F = *M->getFunction("f");
  OptimizationRemarkEmitter E(&F, nullptr);
  emit(E, Scalars(F.front().front(), -128, UINT64_MAX, 0.1, 2.5, true, "text"));
  emit(E, Values(F.front(), F.getArg(0), F, {4, -1}));
  emit(E, Clauses(F, 7, "why", {"a", "b"}, {1}));
  emit(E, Clauses(F, std::nullopt, std::nullopt, {}, {}));
  emit(E, Refused(F));
}
