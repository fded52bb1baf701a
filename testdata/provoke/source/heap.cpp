// RUN22: llvm-profdata merge --memprof-version=3 "${source%.cpp}.yaml" -o heap
// RUN22: lto full -O2 -fdebug-info-for-profiling -fmemory-profile-use=heap
#define APART extern "C" __attribute__((noinline, disable_tail_calls))
APART char *allocate() { return new char[64]; }
APART char *seldom() { return allocate(); }
APART char *often() { return allocate(); }
APART char *alone() { return new char[64]; }
