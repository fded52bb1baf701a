// One translation unit, since LLVM's headers take most of the time that it takes to compile.
#include "analysis.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/BasicAliasAnalysis.h"
#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/Analysis/DemandedBits.h"
#include "llvm/Analysis/GlobalsModRef.h"
#include "llvm/Analysis/IVDescriptors.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/LoopAccessAnalysis.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ScopedNoAliasAA.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/TypeBasedAliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

#if LLVM_VERSION_MAJOR >= 19
#define SINCE_19(...) __VA_ARGS__
#else
#define SINCE_19(...)
#endif
#if LLVM_VERSION_MAJOR >= 20
#define SINCE_20(...) __VA_ARGS__
#else
#define SINCE_20(...)
#endif
#if LLVM_VERSION_MAJOR >= 21
#define SINCE_21(...) __VA_ARGS__
#else
#define SINCE_21(...)
#endif
#if LLVM_VERSION_MAJOR >= 22
#define SINCE_22(...) __VA_ARGS__
#else
#define SINCE_22(...)
#endif

using namespace llvm;

// Every analysis that remembers what it was asked is a private instance. The pass manager's own
// would answer later passes differently for having been asked first.
struct WhyoptAnalyses {
  Function &F;
  FunctionAnalysisManager &FAM;
  TargetLibraryInfo &TLI;
  TargetTransformInfo &TTI;
  AssumptionCache AC;
  std::optional<DominatorTree> OwnDT;
  std::optional<LoopInfo> OwnLI;
  std::optional<ScalarEvolution> SE;
  std::optional<BasicAAResult> BasicAA;
  ScopedNoAliasAAResult ScopedAA;
  TypeBasedAAResult TypeAA = TypeBasedAAResult(SINCE_20(false));
  std::optional<AAResults> AA;
  std::optional<DemandedBits> DB;
  std::vector<void *> Items;

  WhyoptAnalyses(Function &F, FunctionAnalysisManager &FAM)
      : F(F), FAM(FAM), TLI(FAM.getResult<TargetLibraryAnalysis>(F)),
        TTI(FAM.getResult<TargetIRAnalysis>(F)), AC(F, &TTI) {}

  DominatorTree &dominators() { return OwnDT ? *OwnDT : OwnDT.emplace(F); }
  LoopInfo &loops() {
    if (OwnLI)
      return *OwnLI;
    auto *Cached = FAM.getCachedResult<LoopAnalysis>(F);
    return Cached ? *Cached : OwnLI.emplace(dominators());
  }
  ScalarEvolution &evolution() { return SE ? *SE : SE.emplace(F, TLI, AC, dominators(), loops()); }
  DemandedBits &demanded() { return DB ? *DB : DB.emplace(F, AC, dominators()); }
  AAResults &aliases() {
    if (AA)
      return *AA;
    AA.emplace(TLI);
    AA->addAAResult(BasicAA.emplace(F.getParent()->getDataLayout(), F, TLI, AC, &dominators()));
    AA->addAAResult(ScopedAA);
    AA->addAAResult(TypeAA);
    if (auto *Outer = FAM.getCachedResult<ModuleAnalysisManagerFunctionProxy>(F))
      if (auto *Globals = Outer->getCachedResult<GlobalsAA>(*F.getParent()))
        AA->addAAResult(*Globals);
    return *AA;
  }
  template <typename Range> WhyoptList list(const Range &Values) {
    Items.assign(Values.begin(), Values.end());
    return {Items.data(), Items.size()};
  }
};

namespace {

Loop *loop(void *P) { return static_cast<Loop *>(P); }
Value *value(void *P) { return static_cast<Value *>(P); }
Instruction *instruction(void *P) { return cast<Instruction>(value(P)); }

bool constant(const SCEV *S, int64_t &Result) {
  auto *C = dyn_cast<SCEVConstant>(S);
  if (!C || !C->getAPInt().isSignedIntN(48))
    return false;
  Result = C->getAPInt().getSExtValue();
  return true;
}

// Returns a pointer as a linear function of the loop's iterations. Like the vectorizer, it assumes
// that narrow indices do not wrap.
const SCEVAddRecExpr *affine(ScalarEvolution &SE, Loop *L, Value *Pointer) {
  auto *Rec = dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Pointer));
  if (!Rec)
    Rec = PredicatedScalarEvolution(SE, *L).getAsAddRec(Pointer);
  return Rec && Rec->getLoop() == L && Rec->isAffine() ? Rec : nullptr;
}

// All that an access may touch over the iterations of a loop.
MemoryLocation sweep(Instruction *Access) {
  return MemoryLocation::getBeforeOrAfter(getLoadStorePointerOperand(Access),
                                          Access->getAAMetadata());
}

struct CaptureList : CaptureTracker {
  SmallVector<Value *> Users;
  void tooManyUses() override {}
#if LLVM_VERSION_MAJOR >= 21
  Action captured(const Use *U, UseCaptureInfo Info) override {
    if (capturesAnyProvenance(Info.UseCC))
      Users.push_back(U->getUser());
    return Continue;
  }
#else
  bool captured(const Use *U) override {
    Users.push_back(U->getUser());
    return false;
  }
#endif
};

} // namespace

void *whyoptFunctionManager(void *M, void *Manager) {
  return &static_cast<ModuleAnalysisManager *>(Manager)
              ->getResult<FunctionAnalysisManagerModuleProxy>(*static_cast<Module *>(M))
              .getManager();
}

WhyoptAnalyses *whyoptAnalysesNew(void *Function, void *Manager) {
  return new WhyoptAnalyses(*cast<llvm::Function>(value(Function)),
                            *static_cast<FunctionAnalysisManager *>(Manager));
}

void whyoptAnalysesFree(WhyoptAnalyses *A) { delete A; }

WhyoptList whyoptInnermostLoops(WhyoptAnalyses *A) {
  auto Loops = A->loops().getLoopsInPreorder();
  erase_if(Loops, [](Loop *L) { return !L->isInnermost(); });
  return A->list(Loops);
}

void *whyoptLoopAround(WhyoptAnalyses *A, void *Block) {
  return A->loops().getLoopFor(static_cast<BasicBlock *>(Block));
}

WhyoptLoop whyoptLoopFacts(void *Handle) {
  Loop *L = loop(Handle);
  return {L->getHeader(),
          L->getLoopLatch(),
          L->getLoopPreheader(),
          L->getStartLoc().get(),
          getBooleanLoopAttribute(L, "llvm.loop.isvectorized"),
          getOptionalIntLoopAttribute(L, "llvm.loop.vectorize.width") == 1 ||
              getOptionalBoolLoopAttribute(L, "llvm.loop.vectorize.enable") == false};
}

WhyoptList whyoptLoopBlocks(WhyoptAnalyses *A, void *L) {
  LoopBlocksRPO Order(loop(L));
  Order.perform(&A->loops());
  return A->list(Order);
}

WhyoptList whyoptUncountedExits(WhyoptAnalyses *A, void *Handle) {
  Loop *L = loop(Handle);
  ScalarEvolution &SE = A->evolution();
  SmallVector<BasicBlock *> Exiting;
  if (isa<SCEVCouldNotCompute>(PredicatedScalarEvolution(SE, *L).getBackedgeTakenCount()))
    L->getExitingBlocks(Exiting);
  erase_if(Exiting,
           [&](BasicBlock *Block) { return !isa<SCEVCouldNotCompute>(SE.getExitCount(L, Block)); });
  return A->list(Exiting);
}

unsigned whyoptMaxTrips(WhyoptAnalyses *A, void *L) {
  return A->evolution().getSmallConstantMaxTripCount(loop(L));
}

bool whyoptDominates(WhyoptAnalyses *A, void *Above, void *Below) {
  return A->dominators().dominates(static_cast<BasicBlock *>(Above),
                                   static_cast<BasicBlock *>(Below));
}

// Asks in the order in which the vectorizer does.
WhyoptPhi whyoptClassifyPhi(WhyoptAnalyses *A, void *Handle, void *Value) {
  Loop *L = loop(Handle);
  auto *Phi = cast<PHINode>(value(Value));
  PredicatedScalarEvolution PSE(A->evolution(), *L);
  InductionDescriptor Induction;
  if (!Phi->getType()->isFloatingPointTy() &&
      InductionDescriptor::isInductionPHI(Phi, L, PSE, Induction))
    return {true, true, nullptr};
  RecurrenceDescriptor Reduction;
  if (RecurrenceDescriptor::isReductionPHI(Phi, L, Reduction, &A->demanded(), &A->AC,
                                           &A->dominators(), &A->evolution()))
    return {true SINCE_22(&&!Reduction.hasUsesOutsideReductionChain()), false,
            Reduction.getExactFPMathInst()};
  if (InductionDescriptor::isInductionPHI(Phi, L, PSE, Induction))
    return {true, true, Induction.getExactFPMathInst()};
  if (RecurrenceDescriptor::isFixedOrderRecurrence(Phi, L, &A->dominators()))
    return {true, false, nullptr};
  bool Assumed = InductionDescriptor::isInductionPHI(Phi, L, PSE, Induction, true);
  return {Assumed, Assumed, nullptr};
}

WhyoptAddress whyoptAddress(WhyoptAnalyses *A, void *Handle, void *Pointer) {
  Loop *L = loop(Handle);
  ScalarEvolution &SE = A->evolution();
  const SCEV *S = SE.getSCEV(value(Pointer));
  WhyoptAddress Address{};
  if (auto *Base = dyn_cast<SCEVUnknown>(SE.getPointerBase(S)))
    Address.base = const_cast<Value *>(getUnderlyingObject(Base->getValue()));
  Address.invariant = SE.isLoopInvariant(S, L);
  if (auto *Rec = Address.invariant ? nullptr : affine(SE, L, value(Pointer))) {
    Address.affine = true;
    Address.stepKnown = constant(Rec->getStepRecurrence(SE), Address.step);
    S = Rec->getStart();
  }
  if (Loop *Outer = L->getParentLoop()) {
    auto *Rec = dyn_cast<SCEVAddRecExpr>(S);
    Address.outerStepKnown =
        SE.isLoopInvariant(S, Outer) ||
        (Rec && Rec->getLoop() == Outer && constant(Rec->getStepRecurrence(SE), Address.outerStep));
  }
  return Address;
}

WhyoptDistance whyoptDistance(WhyoptAnalyses *A, void *L, void *From, void *To) {
  ScalarEvolution &SE = A->evolution();
  auto First = [&](void *Pointer) {
    auto *Rec = affine(SE, loop(L), value(Pointer));
    return Rec ? Rec->getStart() : SE.getSCEV(value(Pointer));
  };
  WhyoptDistance Distance{};
  if (value(From)->getType() != value(To)->getType())
    return Distance;
  const SCEV *Gap = SE.getMinusSCEV(First(To), First(From));
  Distance.known = constant(Gap, Distance.bytes);
  auto *X = affine(SE, loop(L), value(From)), *Y = affine(SE, loop(L), value(To));
  if (X && Y && X->getStepRecurrence(SE) == Y->getStepRecurrence(SE)) {
    const SCEV *Step = X->getStepRecurrence(SE);
    Distance.steps = Gap == Step ? 1 : Gap == SE.getNegativeSCEV(Step) ? -1 : 0;
  }
  return Distance;
}

WhyoptAccesses whyoptAccesses(WhyoptAnalyses *A, void *L) {
  LoopAccessInfo Info(loop(L), &A->evolution(), SINCE_19(&A->TTI, ) & A->TLI, &A->aliases(),
                      &A->dominators(), &A->loops() SINCE_22(, &A->AC));
  const MemoryDepChecker &Checker = Info.getDepChecker();
  const RuntimePointerChecking &Checks = *Info.getRuntimePointerChecking();
  SmallVector<Value *> Pairs;
  if (Info.canVectorizeMemory()) {
    // A group stands for its first store, or failing that for its first load.
    auto Access = [&](const RuntimeCheckingPtrGroup *Group) -> Value * {
      for (bool Write : {true, false})
        for (unsigned Member : Group->Members)
          for (Instruction *I : Checker.getMemoryInstructions())
            if (isa<StoreInst>(I) == Write &&
                getLoadStorePointerOperand(I) == Checks.getPointerInfo(Member).PointerValue)
              return I;
      return nullptr;
    };
    for (auto [First, Second] : ArrayRef(Checks.getChecks()).take_front(16))
      if (Value *X = Access(First), *Y = Access(Second); X && Y)
        Pairs.append({X, Y});
  } else if (auto *Dependences = Checker.getDependences()) {
    for (const auto &D : *Dependences)
      if (D.isSafeForVectorization(D.Type) != MemoryDepChecker::VectorizationSafetyStatus::Safe)
        Pairs.append({Checker.getMemoryInstructions()[D.Source],
                      Checker.getMemoryInstructions()[D.Destination]});
  }
  return {Info.canVectorizeMemory(), Info.getNumRuntimePointerChecks(), A->list(Pairs)};
}

bool whyoptMayWrite(WhyoptAnalyses *A, void *Writer, void *Reader) {
  Instruction *I = instruction(Writer);
  if (auto *Call = dyn_cast<CallBase>(value(Reader)))
    return isa<StoreInst>(I) ? isRefSet(A->aliases().getModRefInfo(Call, MemoryLocation::get(I)))
                             : isModSet(A->aliases().getModRefInfo(I, Call));
  return isModSet(A->aliases().getModRefInfo(I, MemoryLocation::get(instruction(Reader))));
}

bool whyoptMayRead(WhyoptAnalyses *A, void *I, void *Access) {
  return isRefSet(
      A->aliases().getModRefInfo(instruction(I), MemoryLocation::get(instruction(Access))));
}

bool whyoptMayOverlap(WhyoptAnalyses *A, void *Access, void *Other) {
  return !A->aliases().isNoAlias(sweep(instruction(Access)), sweep(instruction(Other)));
}

bool whyoptAlwaysLoadable(WhyoptAnalyses *A, void *L, void *Load) {
  return isDereferenceableAndAlignedInLoop(cast<LoadInst>(value(Load)), loop(L), A->evolution(),
                                           A->dominators(), &A->AC);
}

bool whyoptLoadableAt(WhyoptAnalyses *A, void *Pointer, void *Like, void *At) {
  auto *Load = cast<LoadInst>(value(Like));
  return isDereferenceableAndAlignedPointer(value(Pointer), Load->getType(), Load->getAlign(),
                                            A->F.getParent()->getDataLayout(), instruction(At),
                                            &A->AC, &A->dominators(), &A->TLI);
}

WhyoptList whyoptCaptures(WhyoptAnalyses *A, void *Pointer) {
  CaptureList Captures;
  PointerMayBeCaptured(value(Pointer), &Captures);
  return A->list(Captures.Users);
}

WhyoptList whyoptCalls(WhyoptAnalyses *A) {
  SmallVector<Value *> Calls;
  for (Instruction &I : instructions(A->F))
    if (isa<CallBase>(I) && (!isa<IntrinsicInst>(I) || isa<MemTransferInst>(I)))
      Calls.push_back(&I);
  return A->list(Calls);
}

WhyoptList whyoptAtomicUpdates(WhyoptAnalyses *A) {
  SmallVector<Value *> Updates;
  for (Instruction &I : instructions(A->F))
    if (isa<AtomicRMWInst>(I))
      Updates.push_back(&I);
  return A->list(Updates);
}

WhyoptCall whyoptCallFacts(WhyoptAnalyses *A, void *Handle) {
  auto *Call = cast<CallBase>(value(Handle));
  auto *Plain = dyn_cast<CallInst>(Call);
  LibFunc Known;
  Function *Callee = Call->getCalledFunction();
  return {Callee && A->TLI.getLibFunc(*Callee, Known), isAllocationFn(Call, &A->TLI),
          Plain && getVectorIntrinsicIDForCall(Plain, &A->TLI) != Intrinsic::not_intrinsic,
          Plain && Callee && !VFDatabase::getMappings(*Plain).empty()};
}

WhyoptAccessSupport whyoptAccessSupport(WhyoptAnalyses *A, void *Handle) {
  Instruction *I = instruction(Handle);
  Type *Element = getLoadStoreType(I);
  if (!VectorType::isValidElementType(Element))
    return {};
  Type *Vector = FixedVectorType::get(Element, 8);
  Align Alignment = getLoadStoreAlignment(I);
  if (isa<StoreInst>(I))
    return {A->TTI.isLegalMaskedStore(Element, Alignment SINCE_21(, 0)),
            A->TTI.isLegalMaskedScatter(Vector, Alignment)};
  return {A->TTI.isLegalMaskedLoad(Element, Alignment SINCE_21(, 0)),
          A->TTI.isLegalMaskedGather(Vector, Alignment)};
}

// Compares two lanes with two scalar operations: wider vectors of a costly operation do no better.
bool whyoptVectorIsSlower(WhyoptAnalyses *A, void *Handle) {
  Instruction *I = instruction(Handle);
  if (!isa<BinaryOperator, CastInst>(I) || !VectorType::isValidElementType(I->getType()) ||
      !VectorType::isValidElementType(I->getOperand(0)->getType()))
    return false;
  auto Cost = [&](ElementCount Lanes) {
    auto Widen = [&](Type *T) { return Lanes.isScalar() ? T : VectorType::get(T, Lanes); };
    if (isa<CastInst>(I))
      return A->TTI.getCastInstrCost(I->getOpcode(), Widen(I->getType()),
                                     Widen(I->getOperand(0)->getType()), TTI::CastContextHint::None,
                                     TTI::TCK_RecipThroughput);
    return A->TTI.getArithmeticInstrCost(I->getOpcode(), Widen(I->getType()),
                                         TTI::TCK_RecipThroughput, {},
                                         TTI::getOperandInfo(I->getOperand(1)));
  };
  InstructionCost Scalar = Cost(ElementCount::getFixed(1));
  return Scalar > 0 && Cost(ElementCount::getFixed(2)) > Scalar * 2;
}

WhyoptText whyoptDemangle(void *Function) {
  static thread_local std::string Text;
  Text = demangle(value(Function)->getName());
  return {Text.data(), Text.size()};
}

void *whyoptUnderlyingObject(void *Pointer) { return getUnderlyingObject(value(Pointer)); }
bool whyoptReadsMemory(void *I) { return instruction(I)->mayReadFromMemory(); }
bool whyoptWritesMemory(void *I) { return instruction(I)->mayWriteToMemory(); }
bool whyoptAlwaysContinues(void *I) {
  return isGuaranteedToTransferExecutionToSuccessor(instruction(I));
}
