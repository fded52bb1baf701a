// Copies what Go needs to know of LLVM's objects into plain structs, so that one call fetches it.
#pragma once

#include "shim.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/IntrinsicInst.h"
#include <mutex>

namespace whyopt {
using namespace llvm;

inline WhyString describe(StringRef S) { return {S.data(), S.size()}; }

// rustc names a file from the folder of its own crate, so each crate of a program may have a
// src/lib.rs. Such a name is given with its folder, as Metadata.File does.
inline bool needsFolder(StringRef Name) { return Name.ends_with(".rs") && !Name.starts_with("/"); }

// lasting returns a copy that is never freed.
inline StringRef lasting(const Twine &Path) {
  static auto *Paths = new StringSet<>;
  static std::mutex Guard;
  SmallString<128> Buffer;
  std::lock_guard<std::mutex> Lock(Guard);
  return Paths->insert(Path.toStringRef(Buffer)).first->getKey();
}

inline WhyPlace describe(const DiagnosticLocation &L) {
  if (!L.isValid())
    return {};
  StringRef Name = L.getRelativePath();
  return {describe(needsFolder(Name) ? lasting(L.getAbsolutePath()) : Name), L.getLine(),
          L.getColumn()};
}

inline WhyLocation describe(const DILocation *L) {
  if (!L)
    return {};
  StringRef Name = L->getFilename();
  if (needsFolder(Name) && !L->getDirectory().empty())
    Name = lasting(L->getDirectory() + "/" + Name);
  return {wrap(L), wrap(L->getScope()->getSubprogram()), wrap(L->getInlinedAt()),
          WhyPlace{describe(Name), L->getLine(), L->getColumn()}};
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
