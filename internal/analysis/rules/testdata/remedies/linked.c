// build clang-22 -O2 -shared -fPIC -fsemantic-interposition; build gcc -O2 -shared -fPIC
#include <assert.h>
static __thread unsigned seed;
unsigned next(void) { return seed = seed * 69069 + 1; } // want whyopt/Idiom/ThreadLocal; heat 60 beneath __tls_get_addr; heat 5 on imul
int at(const int *a, int i) { assert(i >= 0); return a[i]; } // want whyopt/HotAssertions; heat 60 on test; heat 5 on mov
void unit(double *a, double d) { for (int i = 0; i < 1024; i++) a[i] /= d; } // want whyopt/HotDivision/Float; heat 90 on divpd
