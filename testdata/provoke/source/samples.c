// RUN: printf '%s\n' 'caller:90000:100' ' 1: 30000' ' 2: 30000' ' 5: 100' ' 2: hot:30000' '  0: 30000' ' 3: cold:0' '  0: 0' ' 4: barred:30000' '  0: 30000' > samples
// RUN: cc -O2 -fprofile-sample-use=samples
void use(int);
void hot(int x) { use(x); }
void cold(int x) { use(x), use(x); }
__attribute__((noinline)) void barred(int x) { use(x); }
void caller(int x) {
  if (x) {
    hot(x);
    cold(x);
    barred(x);
  } else use(0);
}
