// Execution counts for remarks, where the function has a profile. Asking LLVM for them would change
// the user's own remarks and which analyses its passes find cached, so they are worked out apart.
#pragma once

#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

namespace whyopt {

class Hotness {
  const llvm::Function &Function;
  const size_t Blocks;
  llvm::DominatorTree Tree;
  llvm::LoopInfo Loops;
  llvm::BranchProbabilityInfo Branches;
  llvm::BlockFrequencyInfo Frequencies;

  // Those of the function that this thread's running pass last spoke of.
  static inline thread_local Hotness *Current;

  explicit Hotness(llvm::Function &F)
      : Function(F), Blocks(F.size()), Tree(F), Loops(Tree), Branches(F, Loops, nullptr, &Tree),
        Frequencies(F, Branches, Loops) {}

public:
  static void forget() { delete std::exchange(Current, nullptr); }

  // The caller must forget when the pass ends.
  static std::optional<uint64_t> of(llvm::BasicBlock &B) {
    llvm::Function *F = B.getParent();
    if (!F || !F->getEntryCount())
      return std::nullopt;
    if (!Current || &Current->Function != F || Current->Blocks != F->size()) {
      forget();
      if (llvm::any_of(*F, [](llvm::BasicBlock &Other) { return !Other.getTerminator(); }))
        return std::nullopt;
      Current = new Hotness(*F);
    }
    return Current->Frequencies.getBlockProfileCount(&B);
  }
};

} // namespace whyopt
