// RUN: cc -O2 -fno-vectorize -fno-slp-vectorize -fno-unroll-loops
void use(long);
#define EIGHT(F, p) F(p##0) F(p##1) F(p##2) F(p##3) F(p##4) F(p##5) F(p##6) F(p##7)
#define ALL(F) EIGHT(F, a) EIGHT(F, b) EIGHT(F, c)
#define LOAD(v) long v = *p;
#define STORE(v) *p = v;
#define ADD(v) v += *p;
#define MIX(v) v = v * *p + (v >> 3);
#define FOLD(v) s = s * 3 ^ v;
#define PASS(v) use(v);

void spills(volatile long *p, long n) { ALL(LOAD) while (n--) { ALL(MIX) } ALL(STORE) }
void foldedSpills(volatile long *p, long n) { ALL(LOAD) while (n--) { ALL(ADD) } ALL(STORE) }
void reloads(volatile long *p, long n) { ALL(LOAD) while (n--) { ALL(PASS) } }
long foldedReloads(volatile long *p, long n) { long s = 0; ALL(LOAD) while (n--) { ALL(FOLD) } return s; }
void copies(long n) { while (n--) use(n); }
#define PARAMETER(v) , long v
long stackArguments(long s ALL(PARAMETER)) { use(s); ALL(PASS) return s; }
