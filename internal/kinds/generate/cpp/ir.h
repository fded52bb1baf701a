#ifndef WHYOPT_BUILDERS_V1_IR
#define WHYOPT_BUILDERS_V1_IR

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"
#include <charconv>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <type_traits>

namespace whyopt::builders_v1 {

enum class Outcome { Passed, Missed, Failed, Analysis };

struct Kind {
  const char *Pass, *Name;
  Outcome Result;
  const char *Anchor;
};

// Whether an argument of type To takes a From: one of its class that it holds without loss, or the
// type of a plain literal.
template <class To, class From> constexpr bool takes() {
  using T = std::numeric_limits<To>;
  using F = std::numeric_limits<From>;
  if constexpr (std::is_same_v<To, bool> || std::is_same_v<From, bool>)
    return std::is_same_v<To, From>;
  else if constexpr (std::is_floating_point_v<To>)
    return std::is_floating_point_v<From>;
  else if constexpr (std::is_integral_v<From>)
    return std::is_same_v<From, int> || (F::digits <= T::digits && (T::is_signed || !F::is_signed));
  else
    return false;
}

// A number or a boolean, without C++'s other conversions.
template <class T> struct Scalar {
  T Value;
  template <class From, std::enable_if_t<takes<T, std::decay_t<From>>(), int> = 0>
  Scalar(const From &V) : Value(static_cast<T>(V)) {}
};

// An object of LLVM's, given by reference or by pointer.
template <class T> struct Ref {
  const T *Pointer;
  Ref(const T &Object) : Pointer(&Object) {}
  template <class From, std::enable_if_t<std::is_base_of_v<T, From>, int> = 0>
  Ref(const From *Object) : Pointer(Object) {}
};

// Fills a template. The holes of one key take its values in turn, and then the last again.
class Message {
  using Argument = llvm::DiagnosticInfoOptimizationBase::Argument;
  struct Offer {
    Argument Value;
    bool Taken = false;
  };
  llvm::DiagnosticInfoOptimizationBase &Remark;
  llvm::SmallVector<Offer, 4> Offers;

  template <class T> static std::string spell(T Number) {
    if constexpr (std::is_same_v<T, bool>) {
      return Number ? "true" : "false";
    } else {
      char Digits[32];
      return {Digits, std::to_chars(Digits, std::end(Digits), Number).ptr};
    }
  }

  Offer *find(llvm::StringRef Key) {
    Offer *Last = nullptr;
    for (Offer &O : Offers)
      if (O.Value.Key == Key && !(Last = &O)->Taken)
        break;
    return Last;
  }

public:
  explicit Message(llvm::DiagnosticInfoOptimizationBase &R) : Remark(R) {}

  void offer(llvm::StringRef Key, llvm::StringRef Text) { Offers.push_back({{Key, Text}}); }
  void offer(llvm::StringRef Key, const llvm::Value *V) {
    Offers.push_back({V ? Argument(Key, V) : Argument(Key, "")});
  }
  template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
  void offer(llvm::StringRef Key, T Number) {
    offer(Key, spell(Number));
  }
  template <class T> void offer(llvm::StringRef Key, Scalar<T> S) { offer(Key, S.Value); }
  template <class T> void offer(llvm::StringRef Key, Ref<T> R) { offer(Key, R.Pointer); }
  template <class T> void offer(llvm::StringRef Key, llvm::ArrayRef<T> Numbers) {
    std::string Text;
    for (T Number : Numbers)
      Text += (Text.empty() ? "" : ", ") + spell(Number);
    offer(Key, "[" + Text + "]");
  }
  template <class T> void offer(llvm::StringRef Key, const std::optional<T> &Maybe) {
    if (Maybe)
      offer(Key, *Maybe);
  }
  template <class T> void offerEach(llvm::StringRef Key, llvm::ArrayRef<T> Values) {
    for (const T &V : Values)
      offer(Key, V);
  }

  bool has(llvm::StringRef Key) { return find(Key); }
  bool hasMore(llvm::StringRef Key) { return has(Key) && !find(Key)->Taken; }

  void text(llvm::StringRef Wording) { Remark.insert(Wording); }
  void hole(llvm::StringRef Key) {
    if (Offer *O = find(Key)) {
      Remark.insert(O->Value);
      O->Taken = true;
    }
  }
};

// What an IR remark is about. Only one of the pointers is set.
struct Subject {
  const llvm::Instruction *Instruction = nullptr;
  const llvm::BasicBlock *Block = nullptr;
  const llvm::Loop *Loop = nullptr;
  const llvm::Function *Function = nullptr;

  const llvm::BasicBlock *block() const {
    if (Function)
      return Function->empty() ? nullptr : &Function->front();
    return Instruction ? Instruction->getParent() : Loop ? Loop->getHeader() : Block;
  }

  llvm::DiagnosticLocation location() const {
    if (Function)
      return Function->getSubprogram();
    if (!Block)
      return Loop ? Loop->getStartLoc() : Instruction->getDebugLoc();
    for (const llvm::Instruction &I : *Block)
      if (I.getDebugLoc() && I.getDebugLoc().getLine())
        return I.getDebugLoc();
    return {};
  }
};

// The subjects that each scope takes.
struct AtInstruction : Subject {
  AtInstruction(const llvm::Instruction &I) : AtInstruction(&I) {}
  AtInstruction(const llvm::Instruction *I) { Instruction = I; }
};
struct AtRegion : Subject {
  AtRegion(const llvm::Loop &L) : AtRegion(&L) {}
  AtRegion(const llvm::Loop *L) { Loop = L; }
  AtRegion(const llvm::BasicBlock &B) : AtRegion(&B) {}
  AtRegion(const llvm::BasicBlock *B) { Block = B; }
  AtRegion(const llvm::Instruction &I) : AtRegion(&I) {}
  AtRegion(const llvm::Instruction *I) { Instruction = I; }
};
struct AtFunction : Subject {
  AtFunction(const llvm::Function &F) : AtFunction(&F) {}
  AtFunction(const llvm::Function *F) { Function = F; }
};

struct IRBuilder {
  Subject About;
};

inline bool remarksAreOn(llvm::LLVMContext &C) {
  return C.getLLVMRemarkStreamer() || C.getDiagHandlerPtr()->isAnyRemarkEnabled();
}

// A remark names only a block and a source location. This names the instruction too, for whyopt's
// plugin, while the remark is delivered.
class Mark {
  llvm::Instruction *Bearer;

public:
  static constexpr const char *Name = "remark.subject";

  Mark(const llvm::Instruction *I, const char *Anchor)
      : Bearer(const_cast<llvm::Instruction *>(I)) {
    if (Bearer) {
      llvm::LLVMContext &C = Bearer->getContext();
      Bearer->setMetadata(Name, llvm::MDNode::get(C, llvm::MDString::get(C, Anchor)));
    }
  }
  Mark(const Mark &) = delete;
  ~Mark() {
    if (Bearer)
      Bearer->setMetadata(Name, nullptr);
  }
};

// The anchor of a kind that is about an instruction holds only if the subject is one.
inline const char *anchorOf(const Kind &K, bool HasInstruction) {
  return HasInstruction || llvm::StringRef(K.Anchor) != "instruction" ? K.Anchor : "none";
}

template <Outcome O, class IfPassed, class IfMissed, class IfFailed, class IfAnalysis>
using ClassOf = std::tuple_element_t<int(O), std::tuple<IfPassed, IfMissed, IfFailed, IfAnalysis>>;

// Emits a remark if remarks are on. One that is Failed is a warning, so is always emitted.
template <class Builder, std::enable_if_t<std::is_base_of_v<IRBuilder, Builder>, int> = 0>
void emit(llvm::OptimizationRemarkEmitter &Emitter, const Builder &B) {
  constexpr Kind K = Builder::kind();
  const llvm::BasicBlock *Block = B.About.block();
  if (!Block || (K.Result != Outcome::Failed && !remarksAreOn(Block->getContext())))
    return;
  ClassOf<K.Result, llvm::OptimizationRemark, llvm::OptimizationRemarkMissed,
          llvm::DiagnosticInfoOptimizationFailure, llvm::OptimizationRemarkAnalysis>
      Remark(K.Pass, K.Name, B.About.location(), Block);
  Message M(Remark);
  B.write(M);
  const llvm::Instruction *I = B.About.Instruction;
  Mark Marked(I || Block->empty() ? I : &Block->back(), anchorOf(K, I));
  Emitter.emit(Remark);
}

} // namespace whyopt::builders_v1

#endif
