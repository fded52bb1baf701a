// Finds a block's instructions by line and column.
#pragma once

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/ValueHandle.h"

namespace whyopt {

// A pass that speaks of each instruction of a long block would have it searched each time. If the
// pass only moves instructions out or deletes them, an index of the block holds until it ends.
class Places {
  using Place = std::pair<unsigned, unsigned>;
  static constexpr unsigned SearchesBeforeIndex = 32;

  const llvm::BasicBlock *Searched = nullptr;
  unsigned Searches = 0;
  llvm::DenseMap<Place, llvm::SmallVector<llvm::WeakVH, 1>> Index;

  static Place placeOf(const llvm::Instruction &I) {
    const llvm::DILocation *L = I.getDebugLoc().get();
    return L ? Place(L->getLine(), L->getColumn()) : Place(0, 0);
  }

public:
  void forget() {
    Searched = nullptr;
    Searches = 0;
    Index.shrink_and_clear();
  }

  // After AddsNothing, the caller must forget when the pass ends.
  template <typename Visit> void visit(llvm::BasicBlock &B, Place At, bool AddsNothing, Visit V) {
    using namespace llvm;
    if (Searched && (Searched != &B || !AddsNothing))
      forget();
    if (AddsNothing) {
      Searched = &B;
      if (++Searches == SearchesBeforeIndex)
        for (Instruction &I : B)
          if (!isa<DbgInfoIntrinsic>(I))
            Index[placeOf(I)].emplace_back(&I);
    }
    // A deleted instruction may have been replaced by a new one at its place.
    auto Found = Index.find(At);
    if (Found != Index.end() && all_of(Found->second, [](Value *I) { return I; })) {
      for (Value *Held : Found->second)
        if (auto *I = cast<Instruction>(Held); I->getParent() == &B && placeOf(*I) == At)
          V(*I);
    } else {
      for (Instruction &I : B)
        if (placeOf(I) == At && !isa<DbgInfoIntrinsic>(I))
          V(I);
    }
  }
};

} // namespace whyopt
