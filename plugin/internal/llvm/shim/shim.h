// The C interface between the shim and package llvm. Strings and arrays that the shim hands out
// belong to it, and last until the next call that returns the same type.
#ifndef WHYOPT_SHIM_H
#define WHYOPT_SHIM_H

#include "llvm-c/Types.h"
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// The shim's state for one module.
typedef struct WhySession WhySession;

// A lineage is Go's number for a set of records. Zero is the empty set.
typedef uint32_t WhyLineage;

typedef struct {
  const char *data;
  size_t size;
} WhyString;

typedef struct {
  WhyString file;
  uint32_t line, column;
} WhyPlace;

// A DILocation. Its node is null where there is none.
typedef struct {
  LLVMMetadataRef node, subprogram, inlined_at;
  WhyPlace place;
} WhyLocation;

enum { WhyCalls = 1, WhyLoads = 2, WhyStores = 4, WhyStartsSection = 8, WhyFollowsPadding = 16 };

typedef struct {
  LLVMValueRef value;
  LLVMValueRef callee;
  WhyString callee_name;
  WhyString opcode;
  WhyLocation location;
  uint32_t traits;
  WhyLineage lineage;
} WhyInstruction;

// At most one part is set. The C API wraps metadata in values, which takes memory and turns a tuple
// of one constant into that constant.
typedef struct {
  WhyString string;
  LLVMValueRef value;
  const LLVMMetadataRef *operands;
  size_t operand_count;
  bool is_tuple;
} WhyMetadata;

typedef struct {
  WhyString key, value;
  WhyPlace place;
} WhyArg;

enum { WhyPassed, WhyMissed, WhyFailed, WhyAnalysis, WhyAnalysisFPCommute, WhyAnalysisAliasing };

// Tells a machine instruction from all others, also from a later one that reuses its memory.
typedef struct {
  uintptr_t address, location;
  uint32_t opcode;
} WhyMachineIdentity;

typedef struct {
  WhyString pass, name, function_name;
  WhyPlace place;
  LLVMValueRef function;
  LLVMBasicBlockRef block;
  const WhyArg *args;
  size_t arg_count;
  uint64_t hotness;
  uint32_t type;
  bool has_hotness, machine;
  WhyString
      marked_anchor; // what a generated builder says of the machine instruction that it marked
  WhyMachineIdentity marked;
} WhyRemark;

// An instruction with a lineage that the optimizer has deleted.
typedef struct {
  LLVMMetadataRef location;
  WhyLineage lineage;
} WhyDeletion;

typedef struct {
  LLVMBasicBlockRef header, preheader;
  const LLVMBasicBlockRef *blocks; // with those of inner loops
  size_t block_count;
  const LLVMValueRef *latches; // their terminators
  size_t latch_count;
  WhyLocation start, end;
  WhyLineage lineage;
} WhyLoop;

// An inlined instance: the node that its instructions' locations are inlined at.
typedef struct {
  LLVMMetadataRef call, callee;
} WhyInstance;

typedef struct {
  WhyLocation location;
  LLVMBasicBlockRef block;
  const LLVMValueRef *addresses; // of the memory that it reads or writes
  size_t address_count;
  WhyString callee_name;
  WhyMachineIdentity identity;
  uint32_t traits;
} WhyMachineInstruction;

// An instruction that had a lineage when code generation began. Its location is a stamp, a node
// that it shares only with what is made from it. Its value is null if it has gone since.
typedef struct {
  WhyInstruction instruction;
  LLVMBasicBlockRef block;
  LLVMValueRef address;
} WhySubject;

typedef struct {
  LLVMValueRef function;
  const WhyMachineInstruction *instructions;
  size_t instruction_count;
  const WhySubject *subjects;
  size_t subject_count;
} WhyMachineFunction;

typedef struct {
  WhyString output; // the file's name, if the host says
  bool is_virtual;  // its instructions have no addresses
  bool takes_comments;
} WhyTarget;

enum {
  WhyStart,
  WhyBeforeVectorizer,
  WhyAfterVectorizer,
  WhyBeforeUnroller,
  WhyAfterUnroller,
  WhyPassEnd,
  WhyOptimizerEnd,
  WhyExport,
  WhyExportForLinking,
  WhyCodegenStart,
  WhyCodegenEnd,
};

// Go calls these.
WhyLocation whyopt_location(LLVMMetadataRef node);
WhyInstruction whyopt_describe(WhySession *, LLVMValueRef instruction);
void whyopt_set_lineage(WhySession *, LLVMValueRef instruction, WhyLineage);
const WhyInstruction *whyopt_at(WhySession *, LLVMBasicBlockRef, uint32_t line, uint32_t column,
                                bool adds_nothing, size_t *count);
const WhyInstruction *whyopt_in_block(WhySession *, LLVMBasicBlockRef, size_t *count);
void whyopt_be_selective(void);
void whyopt_await_pass_end(WhySession *);
void whyopt_hold(WhySession *, const LLVMValueRef *instructions, size_t count);
LLVMValueRef whyopt_moved(WhySession *);
const WhyInstruction *whyopt_with_lineages(WhySession *, LLVMValueRef function, size_t *count);
const WhyInstruction *whyopt_bare_calls(WhySession *, LLVMValueRef function, size_t *count);
const LLVMValueRef *whyopt_with_metadata(LLVMModuleRef, const char *name, size_t size,
                                         size_t *count);
const WhyDeletion *whyopt_take_deletions(WhySession *, size_t *count);
LLVMMetadataRef whyopt_adopt_inlined(WhySession *, LLVMBasicBlockRef, uint32_t line,
                                     uint32_t column, LLVMMetadataRef *callee);
const WhyInstance *whyopt_instances(WhySession *, LLVMValueRef function, size_t *count);
const WhyLoop *whyopt_loops(WhySession *, LLVMValueRef function, size_t *count);
const WhyLoop *whyopt_loop_of(WhySession *, LLVMBasicBlockRef);
void whyopt_set_loop_lineage(WhySession *, const LLVMValueRef *latches, size_t count, WhyLineage);
WhyMetadata whyopt_read_metadata(LLVMMetadataRef);
LLVMMetadataRef whyopt_attachment(LLVMValueRef instruction, unsigned kind);
void whyopt_attach(LLVMValueRef instruction, unsigned kind, LLVMMetadataRef node);
const LLVMMetadataRef *whyopt_source_files(WhySession *, size_t *count);
void whyopt_erase_named_metadata(LLVMModuleRef, const char *name, size_t size);
const char *whyopt_opcode_name(LLVMValueRef instruction);
LLVMValueRef whyopt_with_parameter_type(LLVMValueRef function, unsigned index, LLVMTypeRef);
void whyopt_redirect_call(LLVMValueRef call, LLVMValueRef callee, unsigned index,
                          LLVMValueRef argument);
void whyopt_report_error(LLVMModuleRef, const char *message, size_t size);
WhyTarget whyopt_target(WhySession *);
void whyopt_plan_code(WhySession *, const uint32_t *positions, size_t count);
void whyopt_comment(WhySession *, uint32_t instruction, const char *text, size_t size);
void whyopt_emit_chunks(WhySession *, const char *data, size_t size);
void whyopt_emit_code(WhySession *, size_t plan, const char *frame, size_t frame_size,
                      const char *head, size_t head_size);

// The shim calls these. Handles are Go's.
uintptr_t whyoptPlugin(void);
bool whyoptEnabled(uintptr_t plugin);
uintptr_t whyoptOpen(uintptr_t plugin, WhySession *, LLVMModuleRef, char level, bool linking);
void whyoptClose(uintptr_t observer);
bool whyoptWants(uintptr_t observer, LLVMValueRef function);
void whyoptHeard(uintptr_t observer, WhyRemark *);
WhyLineage whyoptReplaced(uintptr_t observer, WhyInstruction *old, WhyInstruction *replacement);
void whyoptReached(uintptr_t observer, int point, LLVMValueRef function, void *analyses);
void whyoptGenerated(uintptr_t observer, WhyMachineFunction *);
uintptr_t whyoptFindPass(uintptr_t plugin, char *name, size_t size);
bool whyoptRunPass(uintptr_t pass, LLVMModuleRef, void *analyses);

#ifdef __cplusplus
}
#endif
#endif
