// A small ORC JIT: it optimizes a file of LLVM IR with whyopt's plugin loaded, and runs its main.
//
//   jit PLUGIN FILE.ll
#include "llvm/ExecutionEngine/Orc/Debugging/DebuggerSupport.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

using namespace llvm;

static ExitOnError check("jit: ");

static void optimize(Module &module, TargetMachine &machine, PassPlugin &plugin) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager calls;
  ModuleAnalysisManager modules;
  // The plugin follows the passes through these callbacks.
  PassInstrumentationCallbacks callbacks;
  PassBuilder builder(&machine, PipelineTuningOptions(), std::nullopt, &callbacks);
  plugin.registerPassBuilderCallbacks(builder);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(calls);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, calls, modules);
  builder.buildPerModuleDefaultPipeline(OptimizationLevel::O2).run(module, modules);
}

int main(int argc, char **argv) {
  if (argc != 3) {
    errs() << "usage: jit PLUGIN FILE.ll\n";
    return 2;
  }
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  PassPlugin plugin = check(PassPlugin::Load(argv[1]));

  auto context = std::make_unique<LLVMContext>();
  SMDiagnostic problem;
  std::unique_ptr<Module> module = parseIRFile(argv[2], problem, *context);
  if (!module) {
    problem.print("jit", errs());
    return 2;
  }
  auto host = check(orc::JITTargetMachineBuilder::detectHost());
  optimize(*module, *check(host.createTargetMachine()), plugin);

  // This registers each object through GDB's interface, which is where whyopt's sampler finds it.
  auto jit = check(orc::LLJITBuilder().setPrePlatformSetup(orc::enableDebuggerSupport).create());
  check(jit->addIRModule(orc::ThreadSafeModule(std::move(module), std::move(context))));
  return check(jit->lookup("main")).toPtr<int()>()();
}
