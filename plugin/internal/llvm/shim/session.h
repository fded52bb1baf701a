// The state of one module, from its first pass until it is written out as IR or as code. That may
// span several pipelines, diagnostic handlers and threads, so it is found by the module's address.
#pragma once

#include "loops.h"
#include "places.h"
#include "llvm/IR/PassManager.h"
#include <atomic>
#include <mutex>

namespace whyopt {

class Emitter;

// The analyses of the pipeline that this thread is running, if any.
inline thread_local FunctionAnalysisManager *RunningAnalyses;

// The session that has asked to hear when this thread's pass ends.
inline thread_local WhySession *AwaitingPassEnd;

// Set once any observer may want the remarks of only some functions.
inline std::atomic<bool> AnySelective;

// Set while this thread's pass works on a function whose remarks are not wanted.
inline thread_local bool Muted;

inline uintptr_t plugin() {
  static const uintptr_t Handle = whyoptPlugin();
  return Handle;
}

inline void listen(LLVMContext &);

} // namespace whyopt

struct WhySession final : llvm::CallbackVH {
  llvm::Module &Module;
  const std::string Identifier;
  uintptr_t Observer = 0;
  whyopt::LineageDigits Digits;
  whyopt::Tracker Instructions;
  whyopt::LoopLineages Loops;
  whyopt::Places ByPlace;
  whyopt::Emitter *Emitter = nullptr;
  std::vector<llvm::WeakVH> Held;
  const llvm::BasicBlock *HeldIn = nullptr;

  // What the C interface hands out.
  std::vector<WhyInstruction> Described;
  std::vector<LLVMMetadataRef> Nodes;
  std::vector<WhyInstance> Instances;

  // The handle is on a constant, which dies with the context: a module may never be written out.
  WhySession(llvm::Module &M, bool HadLineages)
      : CallbackVH(llvm::ConstantInt::getTrue(M.getContext())), Module(M),
        Identifier(M.getModuleIdentifier()), Digits(M.getContext()),
        Instructions(M.getContext(), Digits, Observer), Loops(M.getContext(), Digits) {
    // A host may have saved the module in the middle of another session, whose lineages mean
    // nothing.
    if (HadLineages)
      for (llvm::Function &F : M) {
        Instructions.strip(F);
        Loops.strip(F);
      }
  }
  void deleted() override { close(); }

  static WhySession *find(const llvm::Module *M) {
    std::lock_guard Lock(registry().Mutex);
    return registry().Open.lookup(M);
  }

  // Returns null if the plugin is switched off.
  static WhySession *open(llvm::Module &M, char Level, bool Linking) {
    static const bool Enabled = whyoptEnabled(whyopt::plugin());
    if (!Enabled)
      return nullptr;
    WhySession *S = find(&M);
    if (S && S->Identifier != M.getModuleIdentifier()) { // a new module at a dead one's address
      S->close();
      S = nullptr;
    }
    if (!S) {
      S = new WhySession(M, whyopt::findKind(M, whyopt::LineageKind).has_value());
      S->Observer = whyoptOpen(whyopt::plugin(), S, llvm::wrap(&M), Level, Linking);
      std::lock_guard Lock(registry().Mutex);
      registry().Open[&M] = S;
    }
    whyopt::listen(M.getContext());
    return S;
  }

  void close() {
    {
      std::lock_guard Lock(registry().Mutex);
      registry().Open.erase(&Module);
    }
    if (whyopt::AwaitingPassEnd == this)
      whyopt::AwaitingPassEnd = nullptr;
    whyoptClose(Observer);
    delete this;
  }

  void reached(int Point, llvm::Function *F = nullptr) {
    whyoptReached(Observer, Point, llvm::wrap(F), whyopt::RunningAnalyses);
  }

  void lift() {
    for (llvm::Function &F : Module) {
      Instructions.lift(F);
      Loops.lift(F);
    }
  }

  void restore() {
    Loops.restore();
    for (llvm::Function &F : Module)
      Instructions.sync(F);
  }

  const std::vector<WhyLoop> &loops(llvm::Function &F, const llvm::BasicBlock *Holding) {
    auto *Analyses = whyopt::RunningAnalyses;
    return Loops.describe(F, Holding,
                          Analyses ? Analyses->getCachedResult<llvm::LoopAnalysis>(F) : nullptr);
  }

private:
  struct Registry {
    std::mutex Mutex;
    llvm::DenseMap<const llvm::Module *, WhySession *> Open;
  };
  // Never destroyed: a host may exit while its other threads still compile.
  static Registry &registry() {
    static auto *Only = new Registry;
    return *Only;
  }
};
