// Copies what Go needs to know of LLVM's objects into plain structs, so that one call fetches it.
#pragma once

#include "shim.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/IntrinsicInst.h"

namespace whyopt {
using namespace llvm;

inline WhyString describe(StringRef S) { return {S.data(), S.size()}; }

inline WhyPlace describe(const DiagnosticLocation &L) {
  if (!L.isValid())
    return {};
  return {describe(L.getRelativePath()), L.getLine(), L.getColumn()};
}

inline WhyLocation describe(const DILocation *L) {
  if (!L)
    return {};
  return {wrap(L), wrap(L->getScope()->getSubprogram()), wrap(L->getInlinedAt()),
          WhyPlace{describe(L->getFilename()), L->getLine(), L->getColumn()}};
}

inline WhyInstruction describe(const Instruction &I, WhyLineage Lineage) {
  WhyInstruction D = {};
  D.value = wrap(&I);
  D.opcode = describe(I.getOpcodeName());
  D.location = describe(I.getDebugLoc().get());
  D.lineage = Lineage;
  D.traits = (I.mayReadFromMemory() ? WhyLoads : 0) | (I.mayWriteToMemory() ? WhyStores : 0);
  if (auto *Call = dyn_cast<CallBase>(&I)) {
    D.traits |= WhyCalls;
    if (auto *Callee = dyn_cast_or_null<GlobalValue>(Call->getCalledOperand())) {
      D.callee = wrap(Callee);
      D.callee_name = describe(Callee->getName());
    }
  }
  return D;
}

template <typename T> const T *handOut(const std::vector<T> &Items, size_t *Count) {
  *Count = Items.size();
  return Items.data();
}

} // namespace whyopt
