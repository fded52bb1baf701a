// Two passes for stock LLVM that point out divisions: one over IR, and one over machine code.
#include "Remarks.h" // generated from remarks.td

#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/Passes/PassBuilder.h"
#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Target/RegisterTargetPassConfigCallback.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

using namespace llvm;

namespace {

bool isSlowDivision(const Instruction &I) {
  return I.isIntDivRem() && !isa<Constant>(I.getOperand(1));
}

struct Divisions : PassInfoMixin<Divisions> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) {
    auto &Remarks = Analyses.getResult<OptimizationRemarkEmitterAnalysis>(F);
    auto &Loops = Analyses.getResult<LoopAnalysis>(F);
    MapVector<Loop *, SmallVector<uint32_t>> Widths;
    for (BasicBlock &Block : F)
      for (Instruction &I : make_filter_range(Block, isSlowDivision)) {
        unsigned Bits = I.getType()->getScalarSizeInBits();
        Value *Divisor = I.getOperand(1);
        std::optional<unsigned> Depth;
        if (Loop *L = Loops.getLoopFor(&Block)) {
          Widths[L].push_back(Bits);
          if (L->isLoopInvariant(Divisor))
            Depth = L->getLoopDepth();
        }
        example::emit(Remarks, example::SlowDivision(I, Bits, Divisor, Depth));
      }
    for (auto &[L, Bits] : Widths)
      example::emit(Remarks, example::DivisionsInLoop(L, Bits));
    return PreservedAnalyses::all();
  }
};

struct MachineDivisions : MachineFunctionPass {
  static inline char ID;
  MachineDivisions() : MachineFunctionPass(ID) {}

  bool runOnMachineFunction(MachineFunction &F) override {
    MachineOptimizationRemarkEmitter Remarks(F, nullptr);
    for (MachineBasicBlock &Block : F)
      for (MachineInstr &I : Block) {
        StringRef Opcode = F.getSubtarget().getInstrInfo()->getName(I.getOpcode());
        if (Opcode.contains("DIV"))
          example::emit(Remarks, example::MachineDivider(I, Opcode));
      }
    return false;
  }
};

RegisterPass<MachineDivisions> Registered("machine-divisions", "Point out divisions");

#if LLVM_VERSION_MAJOR >= 22 // in older versions, only llc -run-pass can run it
RegisterTargetPassConfigCallback Inserted([](TargetMachine &, auto &, TargetPassConfig *Config) {
  Config->insertPass(&FinalizeISelID, &MachineDivisions::ID);
});
#endif

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {
      LLVM_PLUGIN_API_VERSION, "divisions", "1", [](PassBuilder &Builder) {
        Builder.registerVectorizerStartEPCallback(
            [](FunctionPassManager &Passes, OptimizationLevel) { Passes.addPass(Divisions()); });
      }};
}
