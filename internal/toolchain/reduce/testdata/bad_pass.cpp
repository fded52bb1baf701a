// A pass that miscompiles: in the function "victim" it turns each multiplication into an addition.
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

using namespace llvm;

struct PlantedPass : PassInfoMixin<PlantedPass> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    for (Instruction &I : instructions(F))
      if (F.getName() == "victim" && I.getOpcode() == Instruction::Mul)
        I.replaceAllUsesWith(
            BinaryOperator::CreateAdd(I.getOperand(0), I.getOperand(1), "", I.getIterator()));
    return PreservedAnalyses::none();
  }
};

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "planted", "1", [](PassBuilder &Builder) {
            Builder.registerVectorizerStartEPCallback(
                [](FunctionPassManager &PM, OptimizationLevel) { PM.addPass(PlantedPass()); });
          }};
}
