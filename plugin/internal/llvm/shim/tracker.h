// Keeps each instruction's lineage through the optimizer.
//
// A lineage lives in two places. A value handle holds the truth and sees merges and deletions.
// Metadata is the vehicle by which clones inherit it; passes drop it freely, and sync puts it back.
#pragma once

#include "describe.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ValueHandle.h"
#include <deque>

namespace whyopt {

constexpr const char *LineageKind = "whyopt.site";

// Unlike getMDKindID, this leaves no trace in the bitcode.
inline std::optional<unsigned> findKind(const Module &M, StringRef Name) {
  SmallVector<StringRef, 64> Names;
  M.getMDKindNames(Names);
  unsigned Kind = find(Names, Name) - Names.begin();
  return Kind < Names.size() ? std::optional(Kind) : std::nullopt;
}

// Writes a lineage as metadata, in digits that all nodes share: a constant of its own for each
// lineage would take four times the memory.
class LineageDigits {
  static constexpr unsigned Bits = 11, Base = 1 << Bits;
  LLVMContext &Context;
  MDString *Digits[Base] = {};

  Metadata *digit(uint32_t Number) {
    uint16_t Digit = Number % Base;
    if (!Digits[Digit])
      Digits[Digit] = MDString::get(Context, {reinterpret_cast<char *>(&Digit), sizeof Digit});
    return Digits[Digit];
  }

public:
  explicit LineageDigits(LLVMContext &C) : Context(C) {}

  MDNode *node(WhyLineage Lineage) {
    return MDNode::getDistinct(
        Context, {digit(Lineage >> 2 * Bits), digit(Lineage >> Bits), digit(Lineage)});
  }

  static WhyLineage read(const Metadata *Written) {
    WhyLineage Lineage = 0;
    if (auto *Node = dyn_cast_or_null<MDNode>(Written))
      for (const MDOperand &Operand : Node->operands()) {
        auto *Text = dyn_cast_or_null<MDString>(Operand);
        uint16_t Digit;
        if (!Text || Text->getLength() != sizeof Digit)
          return 0;
        memcpy(&Digit, Text->getString().data(), sizeof Digit);
        Lineage = Lineage << Bits | Digit;
      }
    return Lineage;
  }
};

class Tracker {
  struct Watch final : CallbackVH {
    Tracker *Owner = nullptr;
    const DILocation *Location = nullptr; // kept here, since a dying instruction has lost its own
    const Value *Target = nullptr;
    MDNode *Node = nullptr;
    WhyLineage Lineage = 0;

    Instruction *instruction() const { return cast_or_null<Instruction>(getValPtr()); }
    void watch(Instruction *I) { setValPtr(I); }
    void deleted() override {
      Owner->Deletions.push_back({wrap(Location), Lineage});
      if (Target)
        Owner->Unexplained.push_back({Location, Target, Lineage});
      Owner->Watches.erase(getValPtr());
      Owner->Spare.push_back(this);
      setValPtr(nullptr);
    }
    void allUsesReplacedWith(Value *New) override { Owner->replaced(*this, New); }
  };

  // A call or store that went without being replaced. Its target is only ever compared.
  struct Departure {
    const DILocation *Location;
    const Value *Target;
    WhyLineage Lineage;
  };

  LineageDigits &Digits;
  const uintptr_t &Observer;
  const unsigned Kind;
  DenseMap<const Value *, Watch *> Watches;
  std::deque<Watch> Storage;
  std::vector<Watch *> Spare;
  std::vector<WhyDeletion> Deletions, Taken;
  std::vector<Departure> Unexplained;     // since the last sync of a function
  DenseSet<const DILocation *> SeenCalls; // the inlined-at nodes that adoptInlined has passed

  Watch *find(const Instruction &I) const {
    return I.hasValueHandle() ? Watches.lookup(&I) : nullptr;
  }

  MDNode *attached(const Instruction &I) const {
    return I.hasMetadataOtherThanDebugLoc() ? I.getMetadata(Kind) : nullptr;
  }

  static const Value *targetOf(const Instruction &I) {
    if (auto *Call = dyn_cast<CallBase>(&I))
      return Call->getCalledOperand();
    return isa<StoreInst>(I) ? I.getOperand(1) : nullptr;
  }

  void watch(Instruction &I, WhyLineage Lineage, MDNode *Node) {
    Watch *&W = Watches[&I];
    if (!W) {
      if (Spare.empty())
        Spare.push_back(&Storage.emplace_back());
      W = Spare.back();
      Spare.pop_back();
      W->Owner = this;
      W->watch(&I);
    }
    W->Lineage = Lineage;
    W->Node = Node;
    W->Target = targetOf(I);
    W->Location = I.getDebugLoc().get();
  }

  void replaced(Watch &Old, Value *Replacement) {
    auto *New = dyn_cast<Instruction>(Replacement);
    Old.Target = nullptr;
    if (New)
      merge(describe(*Old.instruction(), Old.Lineage), *New);
  }

  void merge(WhyInstruction From, Instruction &Into) {
    WhyInstruction To = describe(Into, lineage(Into));
    if (WhyLineage Merged = whyoptReplaced(Observer, &From, &To); Merged != To.lineage)
      setLineage(Into, Merged);
  }

  // SimplifyCFG does not replace an unused instruction when it hoists its twin. What shows is that
  // the twin has lost its metadata, and has the location of both.
  void mergeDeparted(Instruction &I, const Watch &W) {
    auto *Own = const_cast<DILocation *>(W.Location);
    for (Departure &D : Unexplained) {
      auto *Other = const_cast<DILocation *>(D.Location);
      if (D.Target != W.Target || D.Lineage == W.Lineage ||
          DILocation::getMergedLocation(Own, Other) != I.getDebugLoc().get())
        continue;
      WhyInstruction From = describe(I, D.Lineage);
      From.value = nullptr;
      D.Target = &I;
      merge(From, I);
    }
  }

  void sync(Instruction &I) {
    MDNode *Node = attached(I);
    if (Watch *W = find(I)) {
      if (!Node && W->Target)
        mergeDeparted(I, *W);
      if (Node != W->Node)
        I.setMetadata(Kind, W->Node);
      W->Location = I.getDebugLoc().get();
    } else if (Node) {
      watch(I, LineageDigits::read(Node), Node);
    }
  }

public:
  Tracker(LLVMContext &C, LineageDigits &Digits, const uintptr_t &Observer)
      : Digits(Digits), Observer(Observer), Kind(C.getMDKindID(LineageKind)) {}

  WhyLineage lineage(const Instruction &I) const {
    Watch *W = find(I);
    return W ? W->Lineage : LineageDigits::read(attached(I));
  }

  void setLineage(Instruction &I, WhyLineage Lineage) {
    MDNode *Node = Digits.node(Lineage);
    I.setMetadata(Kind, Node);
    watch(I, Lineage, Node);
  }

  // Starts to watch a function's clones, and restores the metadata that passes have dropped.
  void sync(Function &F) {
    if (!Storage.empty())
      for (Instruction &I : instructions(F))
        sync(I);
    Unexplained.clear();
  }

  // Removes a function's metadata until the next sync.
  void lift(Function &F) {
    sync(F);
    strip(F);
  }

  void strip(Function &F) {
    for (Instruction &I : instructions(F))
      if (attached(I))
        I.setMetadata(Kind, nullptr);
  }

  const std::vector<WhyDeletion> &takeDeletions() {
    Taken.clear();
    std::swap(Taken, Deletions);
    return Taken;
  }

  void forget() {
    Watches.shrink_and_clear();
    Storage.clear();
    Spare = {};
    Unexplained = {};
    SeenCalls = {};
  }

  // Visits the instances that an instruction is part of and that Seen lacks, from the innermost.
  template <typename Visit>
  static void eachNewInstance(const Instruction &I, DenseSet<const DILocation *> &Seen, Visit V) {
    for (const DILocation *L = I.getDebugLoc().get(); L && L->getInlinedAt();
         L = L->getInlinedAt()) {
      if (!Seen.insert(L->getInlinedAt()).second)
        return;
      V(L->getInlinedAt(), L->getScope()->getSubprogram());
    }
  }

  void markSeen(const DILocation *Call) { SeenCalls.insert(Call); }

  // Syncs the body that the inliner has just put at the end of a block and in those after it.
  // Returns its instance, which is null if nothing is left of the body or it is in doubt.
  WhyInstance adoptInlined(BasicBlock &First, unsigned Line, unsigned Column) {
    auto IsCall = [&](const DILocation *L) {
      return L->getLine() == Line && L->getColumn() == Column;
    };
    SmallVector<WhyInstance, 2> Found;
    const DILocation *Previous = nullptr;
    for (BasicBlock &B : make_range(First.getIterator(), First.getParent()->end())) {
      for (Instruction &I : B) {
        if (I.hasMetadataOtherThanDebugLoc() && !find(I))
          sync(I);
        const DILocation *L = I.getDebugLoc().get();
        if (!L || L->getInlinedAt() == Previous)
          continue;
        Previous = L->getInlinedAt();
        WhyInstance Outermost = {};
        eachNewInstance(I, SeenCalls, [&](const DILocation *Call, const DISubprogram *Callee) {
          if (IsCall(Call))
            Outermost = {wrap(Call), wrap(Callee)};
        });
        if (Outermost.call)
          Found.push_back(Outermost);
      }
      const DILocation *Exit = B.getTerminator() ? B.getTerminator()->getDebugLoc().get() : nullptr;
      bool Inside = !Exit || Exit->getLine() == 0;
      for (; Exit && !Inside; Exit = Exit->getInlinedAt())
        Inside = IsCall(Exit);
      if (!Inside)
        break;
    }
    return Found.size() == 1 ? Found[0] : WhyInstance{};
  }
};

} // namespace whyopt
