// Hears every remark, and shows the host only the diagnostics that it would have seen without us.
#pragma once

#include "hotness.h"
#include "session.h"
#include "stamps.h"
#include "llvm/CodeGen/MachineBasicBlock.h"
#include "llvm/CodeGen/MachineOptimizationRemarkEmitter.h"
#include "llvm/IR/DiagnosticHandler.h"

namespace whyopt {

class Listener final : public DiagnosticHandler {
  LLVMContext &Context;
  std::unique_ptr<DiagnosticHandler> Host;
  bool AskingHost = false;
  std::vector<WhyArg> Args;

  // These describe the compiler's own work rather than the code, and are costly. The inliner's
  // verdict repeats what inline-cost says.
  static bool isLeftOut(StringRef Pass) {
    return Pass == "size-info" || Pass == "asm-printer" || Pass == "stack-frame-layout" ||
           Pass == "inline-cost";
  }

  bool wants(StringRef Pass) const { return !AskingHost && !Muted && !isLeftOut(Pass); }

  bool isForHost(const DiagnosticInfoOptimizationBase &R) {
    AskingHost = true;
    bool Asked = R.isEnabled() && (!R.isVerbose() || R.getHotness());
    AskingHost = false;
    return Asked;
  }

  static uint32_t typeOf(const DiagnosticInfoOptimizationBase &R) {
    switch (R.getKind()) {
    case DK_OptimizationRemarkAnalysisFPCommute:
      return WhyAnalysisFPCommute;
    case DK_OptimizationRemarkAnalysisAliasing:
      return WhyAnalysisAliasing;
    case DK_OptimizationFailure:
      return WhyFailed;
    default:
      return R.isPassed() ? WhyPassed : R.isMissed() ? WhyMissed : WhyAnalysis;
    }
  }

  // A generated builder marks its subject with the PC sections !{!"remark.subject", !"ANCHOR"}.
  static void findMark(const MachineBasicBlock &Block, WhyRemark &D) {
    for (const MachineInstr &I : Block.instrs())
      if (MDNode *Mark = I.getPCSections();
          Mark && Mark->getNumOperands() == 2 && Mark->getOperand(0).equalsStr("remark.subject"))
        if (auto *Anchor = dyn_cast<MDString>(Mark->getOperand(1))) {
          D.marked_anchor = describe(Anchor->getString());
          D.marked = identify(I);
        }
  }

  void hear(const DiagnosticInfoOptimizationBase &R) {
    const Function &F = R.getFunction();
    WhySession *S = WhySession::find(F.getParent());
    if (!S || Muted || isLeftOut(R.getPassName()))
      return;
    Args.clear();
    for (const auto &Arg : R.getArgs())
      Args.push_back({describe(Arg.Key), describe(Arg.Val), describe(Arg.Loc)});
    WhyRemark D = {};
    D.pass = describe(R.getPassName());
    D.name = describe(R.getRemarkName());
    D.function = wrap(&F);
    D.function_name = describe(GlobalValue::dropLLVMManglingEscape(F.getName()));
    D.place = describe(R.getLocation());
    D.args = handOut(Args, &D.arg_count);
    D.type = typeOf(R);
    D.machine = isa<DiagnosticInfoMIROptimization>(R);
    if (!D.machine)
      D.block = wrap(dyn_cast_or_null<BasicBlock>(
          static_cast<const DiagnosticInfoIROptimization &>(R).getCodeRegion()));
    else if (auto *Block = cast<DiagnosticInfoMIROptimization>(R).getBlock()) {
      D.block = wrap(Block->getBasicBlock());
      if (R.getRemarkName().contains('/'))
        findMark(*Block, D);
    }
    std::optional<uint64_t> Count = R.getHotness();
    if (!Count && D.block && RunningAnalyses && F.getEntryCount())
      Count = Hotness::of(*unwrap(D.block));
    D.has_hotness = Count.has_value();
    D.hotness = Count.value_or(0);
    whyoptHeard(S->Observer, &D);
  }

  struct Registry {
    std::mutex Mutex;
    DenseSet<const DiagnosticHandler *> Live;
  };
  static Registry &registry() {
    static auto *Only = new Registry;
    return *Only;
  }

public:
  explicit Listener(LLVMContext &C) : Context(C), Host(C.getDiagnosticHandler()) {
    HasErrors = Host->HasErrors;
    DiagnosticContext = Host->DiagnosticContext;
    DiagHandlerCallback = Host->DiagHandlerCallback;
    std::lock_guard Lock(registry().Mutex);
    registry().Live.insert(this);
  }
  ~Listener() override {
    std::lock_guard Lock(registry().Mutex);
    registry().Live.erase(this);
  }

  static bool isInstalled(LLVMContext &C) {
    std::lock_guard Lock(registry().Mutex);
    return registry().Live.contains(C.getDiagHandlerPtr());
  }

  bool isAnalysisRemarkEnabled(StringRef Pass) const override {
    return wants(Pass) || Host->isAnalysisRemarkEnabled(Pass);
  }
  // Asking for the inliner's missed remarks makes it work out full costs, which would change the
  // user's own record file. They arrive all the same.
  bool isMissedOptRemarkEnabled(StringRef Pass) const override {
    return (wants(Pass) && !(Pass == "inline" && Context.getLLVMRemarkStreamer())) ||
           Host->isMissedOptRemarkEnabled(Pass);
  }
  bool isPassedOptRemarkEnabled(StringRef Pass) const override {
    return wants(Pass) || Host->isPassedOptRemarkEnabled(Pass);
  }
  bool isAnyRemarkEnabled() const override { return !Muted || Host->isAnyRemarkEnabled(); }

  bool handleDiagnostics(const DiagnosticInfo &D) override {
    if (auto *R = dyn_cast<DiagnosticInfoOptimizationBase>(&D)) {
      hear(*R);
      if (D.getSeverity() == DS_Remark && !isForHost(*R))
        return true;
    }
    Host->HasErrors |= HasErrors;
    return Host->handleDiagnostics(D);
  }
};

inline void listen(LLVMContext &C) {
  if (!Listener::isInstalled(C))
    C.setDiagnosticHandler(std::make_unique<Listener>(C));
}

} // namespace whyopt
