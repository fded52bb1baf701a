// Follows a pass pipeline through its instrumentation, which unlike the extension points is the
// same in every pipeline and sits right beside the passes that matter.
#pragma once

#include "hotness.h"
#include "session.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Passes/PassBuilder.h"

#if LLVM_VERSION_MAJOR < 22
// Go links with -Bsymbolic, so a definition of our own would not be the one that LLVM compares
// with.
extern template struct llvm::Any::TypeId<const llvm::Module *>;
extern template struct llvm::Any::TypeId<const llvm::Function *>;
extern template struct llvm::Any::TypeId<const llvm::LazyCallGraph::SCC *>;
#endif

namespace whyopt {

class Pipeline {
  enum class Pass { Other, Functions, Vectorizer, Unroller, Merger, Prelink, Writer, Verifier };

  FunctionAnalysisManager *Analyses = nullptr;
  // FunctionDepth is the depth of the outermost running pass over a function, or 0.
  unsigned Depth = 0, FunctionDepth = 0;
  char Level = 0;
  bool StartsFromSource = false, Simplifies = false;

  static Pass classify(StringRef Name) {
    return StringSwitch<Pass>(Name)
        .Case("LoopVectorizePass", Pass::Vectorizer)
        .Case("LoopUnrollPass", Pass::Unroller)
        .Case("MergeFunctionsPass", Pass::Merger)
        .Case("NameAnonGlobalPass", Pass::Prelink)
        .Case("VerifierPass", Pass::Verifier)
        .Case("BitcodeWriterPass", Pass::Writer)
        .Case("ThinLTOBitcodeWriterPass", Pass::Writer)
        .Case("PrintModulePass", Pass::Writer)
        .Case("EmbedBitcodePass", Pass::Writer)
        .StartsWith("PassManager<Function", Pass::Functions)
        .StartsWith("PassManager<llvm::Function", Pass::Functions)
        .Default(Pass::Other);
  }

  template <typename Unit> static Unit *unitOf(const Any &IR) {
    auto *Found = any_cast<const Unit *>(&IR);
    return Found ? const_cast<Unit *>(*Found) : nullptr;
  }

  static void exportIR(Module &M, int Point) {
    if (WhySession *S = WhySession::find(&M)) {
      S->reached(Point);
      S->lift();
      S->close();
    }
  }

  void before(Module &M, Pass P) {
    if (P == Pass::Writer)
      return exportIR(M, WhyExport);
    if (P == Pass::Verifier)
      return;
    WhySession *S = WhySession::open(M, Level, Simplifies && !StartsFromSource);
    if (S && P == Pass::Merger) // it compares metadata
      S->lift();
  }

  static void after(Module &M, Pass P) {
    if (P == Pass::Prelink)
      exportIR(M, WhyExportForLinking);
    else if (WhySession *S = P == Pass::Merger ? WhySession::find(&M) : nullptr)
      S->restore();
  }

  static void before(Function &F, Pass P) {
    if (WhySession *S = WhySession::find(F.getParent()); S && F.size() > 1) {
      S->Loops.lendIDs();
      S->reached(P == Pass::Vectorizer ? WhyBeforeVectorizer : WhyBeforeUnroller, &F);
    }
  }

  static void after(Function &F, Pass P) {
    WhySession *S = WhySession::find(F.getParent());
    if (!S)
      return;
    if (P == Pass::Functions)
      return S->Instructions.sync(F);
    S->reached(P == Pass::Vectorizer ? WhyAfterVectorizer : WhyAfterUnroller, &F);
    S->Loops.takeBackIDs(F);
  }

  static bool clonesLoops(Pass P) { return P == Pass::Vectorizer || P == Pass::Unroller; }

  static void endPass() {
    Hotness::forget();
    if (WhySession *S = std::exchange(AwaitingPassEnd, nullptr)) {
      S->ByPlace.forget();
      S->reached(WhyPassEnd);
    }
  }

  static bool isWanted(Function &F) {
    WhySession *S = WhySession::find(F.getParent());
    return S && whyoptWants(S->Observer, wrap(&F));
  }

  // Passes over a function's loops, and those in its own manager, keep what was chosen for it.
  void mute(const Any &IR) {
    if (FunctionDepth)
      return;
    if (Function *F = unitOf<Function>(IR)) {
      FunctionDepth = Depth;
      Muted = !isWanted(*F);
    } else if (auto *Component = unitOf<LazyCallGraph::SCC>(IR)) {
      Muted = none_of(*Component, [](LazyCallGraph::Node &N) { return isWanted(N.getFunction()); });
    }
  }

  void leave() {
    if (Depth == FunctionDepth || !FunctionDepth) {
      FunctionDepth = 0;
      Muted = false;
    }
    if (--Depth == 0)
      RunningAnalyses = nullptr;
  }

  struct Milestone : PassInfoMixin<Milestone> {
    int Point;
    explicit Milestone(int Point) : Point(Point) {}
    PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
      if (WhySession *S = WhySession::find(&M))
        S->reached(Point);
      return PreservedAnalyses::all();
    }
    static bool isRequired() { return true; }
  };

  // An ordinary pass has one name for its whole class. These need their own, for -time-passes.
  struct GoPass final : llvm::detail::PassConcept<Module, ModuleAnalysisManager> {
    uintptr_t Handle;
    std::string Name;
    GoPass(uintptr_t Handle, StringRef Name) : Handle(Handle), Name(Name) {}
    PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) override {
      return whyoptRunPass(Handle, wrap(&M), &Analyses) ? PreservedAnalyses::none()
                                                        : PreservedAnalyses::all();
    }
    void printPipeline(raw_ostream &Out, function_ref<StringRef(StringRef)>) override {
      Out << Name;
    }
    StringRef name() const override { return Name; }
    bool isRequired() const override { return true; }
  };

  // A manager that is added to another hands over its passes.
  struct GoPassHolder : ModulePassManager {
    GoPassHolder(uintptr_t Handle, StringRef Name) {
      Passes.push_back(std::make_unique<GoPass>(Handle, Name));
    }
  };

  void noteLevel(OptimizationLevel L) {
    Level = L.getSizeLevel() ? "sz"[L.getSizeLevel() - 1] : '0' + L.getSpeedupLevel();
  }

  static void instrument(PassInstrumentationCallbacks &Callbacks, std::shared_ptr<Pipeline> Self) {
    Callbacks.registerBeforeNonSkippedPassCallback([Self](StringRef Name, const Any &IR) {
      ++Self->Depth;
      RunningAnalyses = Self->Analyses;
      if (AnySelective)
        Self->mute(IR);
      if (Module *M = unitOf<Module>(IR))
        Self->before(*M, classify(Name));
      else if (Pass P = classify(Name); clonesLoops(P))
        before(*unitOf<Function>(IR), P);
    });
    Callbacks.registerAfterPassCallback(
        [Self](StringRef Name, const Any &IR, const PreservedAnalyses &) {
          endPass();
          if (Pass P = classify(Name); clonesLoops(P) || P == Pass::Functions)
            after(*unitOf<Function>(IR), P);
          else if (Module *M = P == Pass::Other ? nullptr : unitOf<Module>(IR))
            after(*M, P);
          Self->leave();
        });
    Callbacks.registerAfterPassInvalidatedCallback([Self](StringRef, const PreservedAnalyses &) {
      endPass();
      Self->leave();
    });
  }

public:
  static void attach(PassBuilder &Builder) {
    auto Self = std::make_shared<Pipeline>();
    if (auto *Callbacks = Builder.getPassInstrumentationCallbacks())
      instrument(*Callbacks, Self);
    Builder.registerAnalysisRegistrationCallback(
        [Self](FunctionAnalysisManager &Analyses) { Self->Analyses = &Analyses; });
    Builder.registerPipelineStartEPCallback([Self](ModulePassManager &PM, OptimizationLevel L) {
      Self->noteLevel(L);
      Self->StartsFromSource = true;
      PM.addPass(Milestone(WhyStart));
    });
    auto Simplify = [Self](ModulePassManager &, OptimizationLevel L, auto...) {
      Self->noteLevel(L);
      Self->Simplifies = true;
    };
    Builder.registerPipelineEarlySimplificationEPCallback(Simplify);
    Builder.registerFullLinkTimeOptimizationEarlyEPCallback(Simplify);
    auto End = [](ModulePassManager &PM, auto...) { PM.addPass(Milestone(WhyOptimizerEnd)); };
    Builder.registerOptimizerLastEPCallback(End);
    Builder.registerFullLinkTimeOptimizationLastEPCallback(End);
    Builder.registerPipelineParsingCallback(
        [](StringRef Name, ModulePassManager &PM, ArrayRef<PassBuilder::PipelineElement>) {
          uintptr_t Handle = whyoptFindPass(plugin(), const_cast<char *>(Name.data()), Name.size());
          if (Handle)
            PM.addPass(ModulePassManager(GoPassHolder(Handle, Name)));
          return Handle != 0;
        });
  }
};

} // namespace whyopt
