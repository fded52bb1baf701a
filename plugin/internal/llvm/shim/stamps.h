// Carries lineages through instruction selection, which drops unknown metadata but keeps locations.
// Each instruction with a lineage gets a stamp: a distinct copy of its location, known by its
// address.
#pragma once

#include "session.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/IR/DIBuilder.h"

namespace whyopt {

inline WhyMachineIdentity identify(const MachineInstr &I) {
  return {reinterpret_cast<uintptr_t>(&I), reinterpret_cast<uintptr_t>(I.getDebugLoc().get()),
          I.getOpcode()};
}

class Stamps {
  struct Stamp {
    DILocation *Node, *Original;
    const char *Opcode;
    uint32_t Traits;
    WhyLineage Lineage;
  };
  DenseMap<const Function *, std::vector<Stamp>> ByFunction;
  DISubprogram *StandIn = nullptr;
  std::vector<WhySubject> Subjects;
  std::vector<WhyMachineInstruction> Described;
  std::vector<LLVMValueRef> Addresses;

  // A function without debug info borrows a scope from a unit that emits none.
  DISubprogram *scopeFor(Function &F) {
    if (F.getSubprogram())
      return F.getSubprogram();
    if (!StandIn) {
      DIBuilder Builder(*F.getParent());
      DIFile *File = Builder.createFile("whyopt", "");
      Builder.createCompileUnit(dwarf::DW_LANG_C, File, "", false, "", 0, "",
                                DICompileUnit::NoDebug);
      StandIn = Builder.createFunction(File, "", "", File, 0, Builder.createSubroutineType(nullptr),
                                       0, DINode::FlagZero, DISubprogram::SPFlagDefinition);
      Builder.finalize();
    }
    return StandIn;
  }

  DILocation *stampFor(Instruction &I) {
    if (DILocation *L = I.getDebugLoc().get())
      return MDNode::replaceWithDistinct(L->clone());
    return DILocation::getDistinct(I.getContext(), 0, 0, scopeFor(*I.getFunction()));
  }

  WhyMachineInstruction describe(const MachineInstr &I) {
    WhyMachineInstruction D = {};
    D.identity = identify(I);
    D.block = wrap(I.getParent()->getBasicBlock());
    D.traits =
        (I.isCall() ? WhyCalls : 0) | (I.mayLoad() ? WhyLoads : 0) | (I.mayStore() ? WhyStores : 0);
    for (const MachineMemOperand *Memory : I.memoperands())
      if (Memory->getValue()) {
        Addresses.push_back(wrap(Memory->getValue()));
        ++D.address_count;
      }
    if (I.isCall())
      for (const MachineOperand &Operand : I.operands())
        if (Operand.isGlobal() && !D.callee_name.data)
          D.callee_name = whyopt::describe(Operand.getGlobal()->getName());
    return D;
  }

  static bool mayBeMadeFrom(const MachineInstr &I, const Instruction &Source) {
    if (I.isCall()) {
      auto *Call = dyn_cast<CallBase>(&Source);
      return Call && none_of(I.operands(), [&](const MachineOperand &Operand) {
               return Operand.isGlobal() && Operand.getGlobal() != Call->getCalledOperand();
             });
    }
    if (const Value *Address = getLoadStorePointerOperand(&Source))
      return (isa<StoreInst>(Source) ? I.mayStore() : I.mayLoad()) &&
             any_of(I.memoperands(),
                    [&](const MachineMemOperand *Memory) { return Memory->getValue() == Address; });
    return !I.mayLoadOrStore() && I.isTerminator() == Source.isTerminator();
  }

public:
  void apply(Function &F, const Tracker &Lineages) {
    for (Instruction &I : instructions(F))
      if (WhyLineage Lineage = Lineages.lineage(I)) {
        DILocation *Node = stampFor(I);
        ByFunction[&F].push_back({Node, I.getDebugLoc().get(), I.getOpcodeName(),
                                  whyopt::describe(I, Lineage).traits, Lineage});
        I.setDebugLoc(Node);
      }
  }

  // Stamps instructions that were selected before, and have come as MIR. Each takes the location of
  // the only IR instruction of its block that had its own, and does what it does.
  void applyToSelected(MachineFunction &MF) {
    DenseMap<const DILocation *, const DILocation *> Originals;
    for (const Stamp &S : ByFunction[&MF.getFunction()])
      Originals[S.Node] = S.Original;
    using Place = std::pair<const BasicBlock *, const DILocation *>;
    DenseMap<Place, SmallVector<const Instruction *, 2>> Sources;
    for (const Instruction &I : instructions(MF.getFunction())) {
      auto Found = Originals.find(I.getDebugLoc().get());
      Sources[{I.getParent(), Found == Originals.end() ? I.getDebugLoc().get() : Found->second}]
          .push_back(&I);
    }
    for (MachineBasicBlock &B : MF)
      for (MachineInstr &I : B.instrs()) {
        auto Found = Sources.find({B.getBasicBlock(), I.getDebugLoc().get()});
        if (I.isMetaInstruction() || Found == Sources.end())
          continue;
        SmallVector<const Instruction *, 2> Fitting = Found->second;
        if (Fitting.size() > 1)
          erase_if(Fitting, [&](const Instruction *Source) { return !mayBeMadeFrom(I, *Source); });
        if (Fitting.size() == 1)
          I.setDebugLoc(Fitting[0]->getDebugLoc());
      }
  }

  // Describes a function's final code, whose instructions it lists in Code, and gives DWARF the
  // original locations back.
  WhyMachineFunction collect(MachineFunction &MF, std::vector<const MachineInstr *> &Code) {
    const Function &F = MF.getFunction();
    std::vector<Stamp> Own = std::move(ByFunction[&F]);
    DenseMap<const DILocation *, unsigned> Numbers(Own.size());
    Subjects.clear();
    for (const Stamp &S : Own) {
      Numbers[S.Node] = Subjects.size();
      WhyInstruction &D = Subjects.emplace_back().instruction;
      D.opcode = whyopt::describe(S.Opcode);
      D.location = whyopt::describe(S.Node);
      D.traits = S.Traits;
      D.lineage = S.Lineage;
    }
    auto NumberOf = [&](const DebugLoc &L) {
      return L && L->isDistinct() ? Numbers.find(L.get()) : Numbers.end();
    };
    for (const Instruction &I : instructions(F)) {
      auto Found = NumberOf(I.getDebugLoc());
      if (Found == Numbers.end() || Own[Found->second].Opcode != I.getOpcodeName())
        continue;
      Subjects[Found->second] = {whyopt::describe(I, Own[Found->second].Lineage),
                                 wrap(I.getParent()), wrap(getLoadStorePointerOperand(&I))};
    }

    Described.clear();
    Addresses.clear();
    uint32_t Boundary = 0;
    WhyLocation Last = {};
    for (MachineBasicBlock &B : MF) {
      if (B.isBeginSection() && !B.isEntryBlock())
        Boundary |= WhyStartsSection;
      if (B.getAlignment() > 1)
        Boundary |= WhyFollowsPadding;
      for (MachineInstr &I : B.instrs()) {
        if (!I.isMetaInstruction() && !I.isInsideBundle()) {
          if (wrap(I.getDebugLoc().get()) != Last.node)
            Last = whyopt::describe(I.getDebugLoc().get());
          Code.push_back(&I);
          Described.push_back(describe(I));
          Described.back().location = Last;
          Described.back().traits |= std::exchange(Boundary, 0);
        }
        if (auto Found = NumberOf(I.getDebugLoc()); Found != Numbers.end())
          I.setDebugLoc(Own[Found->second].Original);
      }
    }
    const LLVMValueRef *Next = Addresses.data();
    for (WhyMachineInstruction &I : Described)
      I.addresses = std::exchange(Next, Next + I.address_count);
    WhyMachineFunction D = {};
    D.function = wrap(&F);
    D.instructions = handOut(Described, &D.instruction_count);
    D.subjects = handOut(Subjects, &D.subject_count);
    return D;
  }
};

} // namespace whyopt
