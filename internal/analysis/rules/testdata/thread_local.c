// build gcc -O2 -fPIC -shared
static __thread unsigned seed;
unsigned next(void) {
  return seed = seed * 69069 + 1; // want whyopt/Idiom/ThreadLocal; heat 60 beneath __tls_get_addr; says initial-exec
}
