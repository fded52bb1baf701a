// RUN: clang -O2 -fprofile-generate "$source" -o train && LLVM_PROFILE_FILE=raw ./train && llvm-profdata merge raw -o counts
// RUN: use="-O3 -fprofile-use=counts --target=$(clang -dumpmachine)"
// RUN: cc $use -Wmisexpect -mllvm -pgo-emit-branch-prob -mllvm -pgo-verify-bfi -mllvm -pgo-verify-bfi-ratio=0 -mllvm -pgo-verify-bfi-cutoff=0
// RUN: cc $use -mllvm -icp-invoke-only -mllvm -chr-dup-threshold=0
// RUN: cc $use -DDECLARED
// RUN: cc $use -DRETYPED
// RUN: cc $use -DRENAMED
// RUN: cc $use --target=aarch64-linux-gnu -mcpu=neoverse-v2
#define APART __attribute__((noinline))
volatile int sink;

#if defined DECLARED
int target(int);
#elif defined RETYPED
int target(int x, int y) { return x + y; }
#else
#ifdef RENAMED
#define target other
#endif
int target(int x) { return x + 1; }
#endif
int (*volatile pointer)(int) = (int (*)(int))target;
APART int indirect(int x) { return pointer(x); }

APART void copy(char *a, char *b, long n) { __builtin_memcpy(a, b, n); }
APART void wrongHint(int x) { if (__builtin_expect(x & 1, 0)) sink = 1; }
APART void biased(int x, int y) {
  if (x & 1) sink = 1;
  if (x & 2) sink = 2;
  if (y & 1) sink = 3;
  sink = y & 2 ? x : y;
}
APART void unhoistable(int x, int *p) {
  if (x & 1) sink = 1;
  if (sink == 77) sink = 2;
  if (!(x & 4)) {
    sink = 5;
    if (sink == 99) sink = 4;
  }
  sink = 3;
  sink = sink == 55 ? x : *p;
}
APART void nested(int x) {
  if (!(x & 1)) {
    sink = 1;
    if (!(x & 2)) {
      sink = 2;
      if (sink == 2) { sink = 3; if (x & 8) sink = 4; if (x & 16) sink = 5; }
    }
  }
}
APART int selects(int a, int b, int c) { return a > b ? b : c; }
APART int coldSelect(int a, int b, int c) { return a > b ? b : c; }

int main(int argc, char **argv) {
  char a[64], b[64] = {0};
  for (int i = 0; i < 20000; i++) {
    sink = indirect(i);
    copy(a, b, 7 + argc);
    wrongHint(i);
    biased(argc - 1, i);
    unhoistable(argc - 1, &argc);
    nested(argc - 1);
    sink = selects(i, 3, argc);
  }
  return a[0] + (argc > 5 && coldSelect(argc, sink, sink));
}
