#ifndef WHYOPT_BUILDERS_V1_MACHINE
#define WHYOPT_BUILDERS_V1_MACHINE

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineLoopInfo.h"
#include "llvm/CodeGen/MachineOptimizationRemarkEmitter.h"

namespace whyopt::builders_v1 {

// What a machine remark is about. Only one of the pointers is set.
struct MachineSubject {
  const llvm::MachineInstr *Instruction = nullptr;
  const llvm::MachineBasicBlock *Block = nullptr;
  const llvm::MachineLoop *Loop = nullptr;
  const llvm::MachineFunction *Function = nullptr;

  const llvm::MachineBasicBlock *block() const {
    if (Function)
      return Function->empty() ? nullptr : &Function->front();
    return Instruction ? Instruction->getParent() : Loop ? Loop->getHeader() : Block;
  }

  llvm::DiagnosticLocation location() const {
    if (Function)
      return Function->getFunction().getSubprogram();
    if (!Block)
      return Loop ? Loop->getStartLoc() : Instruction->getDebugLoc();
    for (const llvm::MachineInstr &I : *Block)
      if (!I.isMetaInstruction() && I.getDebugLoc() && I.getDebugLoc().getLine())
        return I.getDebugLoc();
    return {};
  }
};

struct AtMachineInstruction : MachineSubject {
  AtMachineInstruction(const llvm::MachineInstr &I) : AtMachineInstruction(&I) {}
  AtMachineInstruction(const llvm::MachineInstr *I) { Instruction = I; }
};
struct AtMachineRegion : MachineSubject {
  AtMachineRegion(const llvm::MachineLoop &L) : AtMachineRegion(&L) {}
  AtMachineRegion(const llvm::MachineLoop *L) { Loop = L; }
  AtMachineRegion(const llvm::MachineBasicBlock &B) : AtMachineRegion(&B) {}
  AtMachineRegion(const llvm::MachineBasicBlock *B) { Block = B; }
  AtMachineRegion(const llvm::MachineInstr &I) : AtMachineRegion(&I) {}
  AtMachineRegion(const llvm::MachineInstr *I) { Instruction = I; }
};
struct AtMachineFunction : MachineSubject {
  AtMachineFunction(const llvm::MachineFunction &F) : AtMachineFunction(&F) {}
  AtMachineFunction(const llvm::MachineFunction *F) { Function = F; }
};

struct MachineBuilder {
  MachineSubject About;
};

// A Mark for a machine instruction, which has no metadata but that of its PC sections.
class MachineMark {
  llvm::MachineInstr *Bearer;
  llvm::MDNode *Own = nullptr;

public:
  MachineMark(const llvm::MachineInstr *I, const char *Anchor)
      : Bearer(const_cast<llvm::MachineInstr *>(I)) {
    if (Bearer) {
      llvm::LLVMContext &C = Bearer->getMF()->getFunction().getContext();
      llvm::Metadata *Words[] = {llvm::MDString::get(C, Mark::Name),
                                 llvm::MDString::get(C, Anchor)};
      Own = Bearer->getPCSections();
      Bearer->setPCSections(*Bearer->getMF(), llvm::MDNode::get(C, Words));
    }
  }
  MachineMark(const MachineMark &) = delete;
  ~MachineMark() {
    if (Bearer)
      Bearer->setPCSections(*Bearer->getMF(), Own);
  }
};

template <class Builder, std::enable_if_t<std::is_base_of_v<MachineBuilder, Builder>, int> = 0>
void emit(llvm::MachineOptimizationRemarkEmitter &Emitter, const Builder &B) {
  constexpr Kind K = Builder::kind();
  const llvm::MachineBasicBlock *Block = B.About.block();
  if (!Block)
    return;
  const llvm::Function &F = Block->getParent()->getFunction();
  if constexpr (K.Result == Outcome::Failed) {
    // LLVM has this class for IR alone.
    const llvm::BasicBlock *Source = Block->getBasicBlock();
    llvm::DiagnosticInfoOptimizationFailure Remark(K.Pass, K.Name, B.About.location(),
                                                   Source ? Source : &F.front());
    Message M(Remark);
    B.write(M);
    F.getContext().diagnose(Remark);
  } else if (remarksAreOn(F.getContext())) {
    ClassOf<K.Result, llvm::MachineOptimizationRemark, llvm::MachineOptimizationRemarkMissed, void,
            llvm::MachineOptimizationRemarkAnalysis>
        Remark(K.Pass, K.Name, B.About.location(), Block);
    Message M(Remark);
    B.write(M);
    const llvm::MachineInstr *I = B.About.Instruction;
    MachineMark Marked(I || Block->empty() ? I : &Block->front(), anchorOf(K, I));
    Emitter.emit(Remark);
  }
}

} // namespace whyopt::builders_v1

#endif
