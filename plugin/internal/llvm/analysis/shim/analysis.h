// LLVM's analyses of one function, for Go. Package analysis documents each call.
#ifndef WHYOPT_ANALYSIS_H
#define WHYOPT_ANALYSIS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct WhyoptAnalyses WhyoptAnalyses;

// A list is valid until the next call on the same analyses.
typedef struct {
  void **items;
  size_t count;
} WhyoptList;

typedef struct {
  const char *bytes;
  size_t count;
} WhyoptText;

typedef struct {
  void *header, *latch, *preheader, *start;
  bool vectorized, disabled;
} WhyoptLoop;

typedef struct {
  void *base;
  bool invariant, affine, stepKnown, outerStepKnown;
  int64_t step, outerStep;
} WhyoptAddress;

typedef struct {
  bool known;
  int64_t bytes, steps;
} WhyoptDistance;

typedef struct {
  bool accepted, induction;
  void *orderedOperation;
} WhyoptPhi;

typedef struct {
  bool safe;
  unsigned checks;
  WhyoptList pairs; // the unsafe dependences; if all is safe, one pair for each check
} WhyoptAccesses;

typedef struct {
  bool library, allocates, widens, vectorVariant;
} WhyoptCall;

typedef struct {
  bool masked, gathered;
} WhyoptAccessSupport;

void *whyoptFunctionManager(void *module, void *moduleManager);
WhyoptAnalyses *whyoptAnalysesNew(void *function, void *manager);
void whyoptAnalysesFree(WhyoptAnalyses *);

WhyoptList whyoptInnermostLoops(WhyoptAnalyses *);
void *whyoptLoopAround(WhyoptAnalyses *, void *block);
WhyoptLoop whyoptLoopFacts(void *loop);
WhyoptList whyoptLoopBlocks(WhyoptAnalyses *, void *loop);
WhyoptList whyoptUncountedExits(WhyoptAnalyses *, void *loop);
unsigned whyoptMaxTrips(WhyoptAnalyses *, void *loop);
bool whyoptDominates(WhyoptAnalyses *, void *above, void *below);
WhyoptPhi whyoptClassifyPhi(WhyoptAnalyses *, void *loop, void *phi);

WhyoptAddress whyoptAddress(WhyoptAnalyses *, void *loop, void *pointer);
WhyoptDistance whyoptDistance(WhyoptAnalyses *, void *loop, void *from, void *to);
WhyoptAccesses whyoptAccesses(WhyoptAnalyses *, void *loop);
bool whyoptMayWrite(WhyoptAnalyses *, void *instruction, void *reader);
bool whyoptMayRead(WhyoptAnalyses *, void *instruction, void *access);
bool whyoptMayOverlap(WhyoptAnalyses *, void *access, void *other);
bool whyoptAlwaysLoadable(WhyoptAnalyses *, void *loop, void *load);
bool whyoptLoadableAt(WhyoptAnalyses *, void *pointer, void *load, void *at);
WhyoptList whyoptCaptures(WhyoptAnalyses *, void *pointer);

WhyoptList whyoptCalls(WhyoptAnalyses *);
WhyoptList whyoptAtomicUpdates(WhyoptAnalyses *);
WhyoptCall whyoptCallFacts(WhyoptAnalyses *, void *call);
WhyoptAccessSupport whyoptAccessSupport(WhyoptAnalyses *, void *access);
bool whyoptVectorIsSlower(WhyoptAnalyses *, void *instruction);
WhyoptText whyoptDemangle(void *function); // valid until this thread calls it again

void *whyoptUnderlyingObject(void *pointer);
bool whyoptReadsMemory(void *instruction);
bool whyoptWritesMemory(void *instruction);
bool whyoptAlwaysContinues(void *instruction);

#ifdef __cplusplus
}
#endif
#endif
