// Keeps each loop's lineage through the optimizer.
//
// The lineage is a property in the loop's ID, which passes take care to hand on to its copies.
// Giving an ID to a loop that has none could change the code, so there the lineage is metadata on
// the latch.
#pragma once

#include "tracker.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

namespace whyopt {

class LoopLineages {
  LLVMContext &Context;
  LineageDigits &Digits;
  MDString *const Name;
  const unsigned Kind;
  bool Lending = false;

  struct Lifted {
    WeakVH Latch;
    MDNode *ID, *Own;
  };
  std::vector<Lifted> Away;

  // What describe hands out.
  std::vector<WhyLoop> Loops;
  std::deque<std::vector<LLVMBasicBlockRef>> Blocks;
  std::deque<std::vector<LLVMValueRef>> Latches;

  bool isOurs(const Metadata *Property) const {
    auto *Node = dyn_cast_or_null<MDTuple>(Property);
    return Node && Node->getNumOperands() == 2 && Node->getOperand(0) == Name;
  }

  WhyLineage lineageInID(const MDNode *ID) const {
    if (ID)
      for (const MDOperand &Property : drop_begin(ID->operands()))
        if (isOurs(Property))
          return LineageDigits::read(cast<MDNode>(Property)->getOperand(1));
    return 0;
  }

  WhyLineage lineageOn(const Instruction *Latch) const {
    if (!Latch || !Latch->hasMetadataOtherThanDebugLoc())
      return 0;
    WhyLineage Lineage = lineageInID(Latch->getMetadata(LLVMContext::MD_loop));
    return Lineage ? Lineage : LineageDigits::read(Latch->getMetadata(Kind));
  }

  MDNode *withLineage(MDNode *ID, WhyLineage Lineage) const {
    SmallVector<Metadata *, 8> Properties = {nullptr};
    if (ID)
      for (const MDOperand &Property : drop_begin(ID->operands()))
        if (!isOurs(Property))
          Properties.push_back(Property);
    if (Lineage)
      Properties.push_back(MDNode::get(Context, {Name, Digits.node(Lineage)}));
    MDNode *New = MDNode::getDistinct(Context, Properties);
    New->replaceOperandWith(0, New);
    return New;
  }

  void add(const Loop &L, const LoopInfo &Info) {
    auto &Own = Blocks.emplace_back();
    for (BasicBlock *B : L.blocks())
      Own.push_back(wrap(B));
    WhyLoop D = {};
    auto &Ends = Latches.emplace_back();
    for (BasicBlock *Latch : predecessors(L.getHeader())) {
      if (Info.getLoopFor(Latch) != &L || is_contained(Ends, wrap(Latch->getTerminator())))
        continue;
      // Splitting the back edge leaves the metadata on the old latch.
      BasicBlock *Before = Latch->getSinglePredecessor();
      if (!lineageOn(Latch->getTerminator()) && Latch->getSingleSuccessor() && Before &&
          Info.getLoopFor(Before) == &L && L.isLoopExiting(Before) &&
          lineageOn(Before->getTerminator()))
        Latch = Before;
      Instruction *End = Latch->getTerminator();
      Ends.push_back(wrap(End));
      D.lineage = D.lineage ? D.lineage : lineageOn(End);
      if (MDNode *ID = End->getMetadata(LLVMContext::MD_loop); ID && !D.start.node)
        for (const MDOperand &Property : drop_begin(ID->operands()))
          if (auto *Bound = dyn_cast_or_null<DILocation>(Property))
            (D.start.node ? D.end : D.start) = whyopt::describe(Bound);
    }
    if (!D.start.node)
      D.start = whyopt::describe(L.getStartLoc().get());
    D.header = wrap(L.getHeader());
    D.preheader = wrap(L.getLoopPreheader());
    D.blocks = handOut(Own, &D.block_count);
    D.latches = handOut(Ends, &D.latch_count);
    Loops.push_back(D);
  }

public:
  LoopLineages(LLVMContext &C, LineageDigits &Digits)
      : Context(C), Digits(Digits), Name(MDString::get(C, "whyopt.loop")),
        Kind(C.getMDKindID("whyopt.loop")) {}

  // Describes the innermost loop that holds a block, or else all loops, the outer ones first.
  const std::vector<WhyLoop> &describe(Function &F, const BasicBlock *Holding,
                                       const LoopInfo *Cached) {
    Loops.clear();
    Blocks.clear();
    Latches.clear();
    LoopInfo Fresh;
    if (!Cached && F.size() > 1) {
      DominatorTree Tree(F);
      Fresh.analyze(Tree);
    }
    const LoopInfo &Info = Cached ? *Cached : Fresh;
    if (!Holding)
      for (const Loop *L : Info.getLoopsInPreorder())
        add(*L, Info);
    else if (const Loop *L = Info.getLoopFor(Holding))
      add(*L, Info);
    return Loops;
  }

  // Latches that shared an ID still do afterwards.
  void setLineage(ArrayRef<Instruction *> Ends, WhyLineage Lineage) {
    bool Lend = Lending && none_of(Ends, [](Instruction *End) {
                  return End->getMetadata(LLVMContext::MD_loop);
                });
    SmallDenseMap<MDNode *, MDNode *> Replacements;
    for (Instruction *End : Ends) {
      MDNode *ID = End->getMetadata(LLVMContext::MD_loop);
      bool InID = ID || Lend;
      End->setMetadata(Kind, Lineage && !InID ? Digits.node(Lineage) : nullptr);
      if (!InID || Lineage == lineageInID(ID))
        continue;
      MDNode *&New = Replacements[ID];
      if (!New)
        New = withLineage(ID, Lineage);
      End->setMetadata(LLVMContext::MD_loop, New);
    }
  }

  // While a pass clones loops, every loop that is given a lineage gets an ID to hold it.
  void lendIDs() { Lending = true; }

  void takeBackIDs(Function &F) {
    Lending = false;
    for (BasicBlock &B : F) {
      Instruction *End = B.getTerminator();
      MDNode *ID = End->getMetadata(LLVMContext::MD_loop);
      if (ID && ID->getNumOperands() == 2 && isOurs(ID->getOperand(1))) {
        End->setMetadata(LLVMContext::MD_loop, nullptr);
        setLineage(End, lineageInID(ID));
      }
    }
  }

  // Removes a function's lineages until restore.
  void lift(Function &F) {
    SmallVector<Instruction *> Ends;
    for (BasicBlock &B : F)
      if (Instruction *End = B.getTerminator(); lineageOn(End)) {
        Away.push_back({End, End->getMetadata(LLVMContext::MD_loop), End->getMetadata(Kind)});
        Ends.push_back(End);
      }
    setLineage(Ends, 0);
  }

  void strip(Function &F) {
    lift(F);
    Away.clear();
  }

  void restore() {
    for (Lifted &L : std::exchange(Away, {}))
      if (auto *End = cast_or_null<Instruction>(static_cast<Value *>(L.Latch))) {
        End->setMetadata(LLVMContext::MD_loop, L.ID);
        End->setMetadata(Kind, L.Own);
      }
  }
};

} // namespace whyopt
