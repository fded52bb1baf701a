// The plugin's entry point and the functions of shim.h. The rest of the shim is in headers: LLVM's
// own take most of the time to compile, so there is one translation unit.
#include "llvm/Config/llvm-config.h"

#include "edit.h"
#include "emitter.h"
#include "listener.h"
#include "pipeline.h"
#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif
#include <sys/prctl.h>

using namespace whyopt;

// The Go runtime's monitor polls every 20 microseconds for a while after each call into Go, which
// would cost more than the calls. Threads inherit their timer slack, so it is raised while the
// runtime starts its own: after this constructor, and before the next, which has no priority. The
// runtime's rare timed waits grow by as much, which is why it is no higher.
static int HostTimerSlack;
[[gnu::constructor(101)]] static void beforeGoStarts() {
  HostTimerSlack = prctl(PR_GET_TIMERSLACK);
  prctl(PR_SET_TIMERSLACK, 5'000'000UL);
}
[[gnu::constructor]] static void afterGoStarts() {
  prctl(PR_SET_TIMERSLACK, static_cast<unsigned long>(std::max(HostTimerSlack, 0)));
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  static std::once_flag Once;
  std::call_once(Once, wrapPrinters);
  return {LLVM_PLUGIN_API_VERSION, "whyopt", "1", Pipeline::attach};
}

WhyLocation whyopt_location(LLVMMetadataRef Node) {
  return describe(cast_or_null<DILocation>(unwrap(Node)));
}

WhyInstruction whyopt_describe(WhySession *S, LLVMValueRef Value) {
  Instruction &I = *unwrap<Instruction>(Value);
  return describe(I, S->Instructions.lineage(I));
}

void whyopt_set_lineage(WhySession *S, LLVMValueRef I, WhyLineage Lineage) {
  S->Instructions.setLineage(*unwrap<Instruction>(I), Lineage);
}

const WhyInstruction *whyopt_at(WhySession *S, LLVMBasicBlockRef Block, uint32_t Line,
                                uint32_t Column, bool AddsNothing, size_t *Count) {
  S->Described.clear();
  S->ByPlace.visit(*unwrap(Block), {Line, Column}, AddsNothing, [&](Instruction &I) {
    S->Described.push_back(describe(I, S->Instructions.lineage(I)));
  });
  if (AddsNothing)
    AwaitingPassEnd = S;
  return handOut(S->Described, Count);
}

const WhyInstruction *whyopt_in_block(WhySession *S, LLVMBasicBlockRef Block, size_t *Count) {
  S->Described.clear();
  for (Instruction &I : *unwrap(Block))
    if (!isa<DbgInfoIntrinsic>(I))
      S->Described.push_back(describe(I, S->Instructions.lineage(I)));
  return handOut(S->Described, Count);
}

void whyopt_be_selective() { AnySelective = true; }

void whyopt_await_pass_end(WhySession *S) { AwaitingPassEnd = S; }

void whyopt_hold(WhySession *S, const LLVMValueRef *Instructions, size_t Count) {
  S->Held.clear();
  for (LLVMValueRef I : ArrayRef(Instructions, Count)) {
    S->Held.emplace_back(unwrap(I));
    S->HeldIn = unwrap<Instruction>(I)->getParent();
  }
}

LLVMValueRef whyopt_moved(WhySession *S) {
  SmallVector<Value *, 2> Moved;
  for (Value *I : S->Held)
    if (!I || cast<Instruction>(I)->getParent() != S->HeldIn)
      Moved.push_back(I);
  S->Held.clear();
  return Moved.size() == 1 ? wrap(Moved[0]) : nullptr;
}

const WhyInstruction *whyopt_with_lineages(WhySession *S, LLVMValueRef F, size_t *Count) {
  S->Described.clear();
  for (Instruction &I : instructions(unwrap<Function>(F)))
    if (WhyLineage Lineage = S->Instructions.lineage(I))
      S->Described.push_back(describe(I, Lineage));
  return handOut(S->Described, Count);
}

const WhyInstruction *whyopt_bare_calls(WhySession *S, LLVMValueRef F, size_t *Count) {
  S->Described.clear();
  for (Instruction &I : instructions(unwrap<Function>(F)))
    if (isa<CallBase>(I) && !isa<IntrinsicInst>(I) && !S->Instructions.lineage(I))
      S->Described.push_back(describe(I, 0));
  return handOut(S->Described, Count);
}

const LLVMValueRef *whyopt_with_metadata(LLVMModuleRef M, const char *Name, size_t Size,
                                         size_t *Count) {
  static thread_local std::vector<LLVMValueRef> Found;
  Found.clear();
  if (std::optional<unsigned> Kind = findKind(*unwrap(M), {Name, Size}))
    for (Function &F : *unwrap(M))
      for (Instruction &I : instructions(F))
        if (I.hasMetadataOtherThanDebugLoc() && I.getMetadata(*Kind))
          Found.push_back(wrap(&I));
  return handOut(Found, Count);
}

const WhyDeletion *whyopt_take_deletions(WhySession *S, size_t *Count) {
  return handOut(S->Instructions.takeDeletions(), Count);
}

LLVMMetadataRef whyopt_adopt_inlined(WhySession *S, LLVMBasicBlockRef Block, uint32_t Line,
                                     uint32_t Column, LLVMMetadataRef *Callee) {
  WhyInstance Found = S->Instructions.adoptInlined(*unwrap(Block), Line, Column);
  *Callee = Found.callee;
  return Found.call;
}

const WhyInstance *whyopt_instances(WhySession *S, LLVMValueRef F, size_t *Count) {
  S->Instances.clear();
  DenseSet<const DILocation *> Seen;
  for (Instruction &I : instructions(unwrap<Function>(F)))
    Tracker::eachNewInstance(I, Seen, [&](const DILocation *Call, const DISubprogram *Callee) {
      S->Instances.push_back({wrap(Call), wrap(Callee)});
      S->Instructions.markSeen(Call);
    });
  return handOut(S->Instances, Count);
}

const WhyLoop *whyopt_loops(WhySession *S, LLVMValueRef F, size_t *Count) {
  return handOut(S->loops(*unwrap<Function>(F), nullptr), Count);
}

const WhyLoop *whyopt_loop_of(WhySession *S, LLVMBasicBlockRef Block) {
  auto &Found = S->loops(*unwrap(Block)->getParent(), unwrap(Block));
  return Found.empty() ? nullptr : Found.data();
}

void whyopt_set_loop_lineage(WhySession *S, const LLVMValueRef *Latches, size_t Count,
                             WhyLineage Lineage) {
  SmallVector<Instruction *, 2> Ends;
  for (LLVMValueRef Latch : ArrayRef(Latches, Count))
    Ends.push_back(unwrap<Instruction>(Latch));
  S->Loops.setLineage(Ends, Lineage);
}

WhyMetadata whyopt_read_metadata(LLVMMetadataRef Ref) {
  static_assert(sizeof(MDOperand) == sizeof(LLVMMetadataRef));
  WhyMetadata D = {};
  if (auto *Text = dyn_cast<MDString>(unwrap(Ref))) {
    D.string = describe(Text->getString());
  } else if (auto *Wrapper = dyn_cast<ValueAsMetadata>(unwrap(Ref))) {
    D.value = wrap(Wrapper->getValue());
  } else if (auto *Tuple = dyn_cast<MDTuple>(unwrap(Ref))) {
    D.is_tuple = true;
    D.operand_count = Tuple->getNumOperands();
    D.operands = reinterpret_cast<const LLVMMetadataRef *>(Tuple->op_begin());
  }
  return D;
}

LLVMMetadataRef whyopt_attachment(LLVMValueRef I, unsigned Kind) {
  return wrap(unwrap<Instruction>(I)->getMetadata(Kind));
}

void whyopt_attach(LLVMValueRef I, unsigned Kind, LLVMMetadataRef Node) {
  unwrap<Instruction>(I)->setMetadata(Kind, cast_or_null<MDNode>(unwrap(Node)));
}

const LLVMMetadataRef *whyopt_source_files(WhySession *S, size_t *Count) {
  SetVector<DIFile *> Files;
  for (DICompileUnit *Unit : S->Module.debug_compile_units())
    Files.insert(Unit->getFile());
  for (Function &F : S->Module)
    if (DISubprogram *Subprogram = F.getSubprogram(); Subprogram && Subprogram->getFile())
      Files.insert(Subprogram->getFile());
  S->Nodes.clear();
  for (DIFile *File : Files)
    S->Nodes.push_back(wrap(File));
  return handOut(S->Nodes, Count);
}

void whyopt_erase_named_metadata(LLVMModuleRef M, const char *Name, size_t Size) {
  if (NamedMDNode *Node = unwrap(M)->getNamedMetadata(StringRef(Name, Size)))
    Node->eraseFromParent();
}

const char *whyopt_opcode_name(LLVMValueRef I) { return unwrap<Instruction>(I)->getOpcodeName(); }

void whyopt_report_error(LLVMModuleRef M, const char *Message, size_t Size) {
  unwrap(M)->getContext().emitError(StringRef(Message, Size));
}

WhyTarget whyopt_target(WhySession *S) { return S->Emitter->target(); }

void whyopt_plan_code(WhySession *S, const uint32_t *Positions, size_t Count) {
  S->Emitter->plan({Positions, Count});
}

void whyopt_comment(WhySession *S, uint32_t Instruction, const char *Text, size_t Size) {
  S->Emitter->comment(Instruction, {Text, Size});
}

void whyopt_emit_chunks(WhySession *S, const char *Data, size_t Size) {
  S->Emitter->emitChunks({Data, Size});
}

void whyopt_emit_code(WhySession *S, size_t Plan, const char *Frame, size_t FrameSize,
                      const char *Head, size_t HeadSize) {
  S->Emitter->emitCode(Plan, {Frame, FrameSize}, {Head, HeadSize});
}
