#define EACH for (long i = 0; i < n; i++)
#define PRAGMA(text) _Pragma(#text)
#define LOOP(hints) PRAGMA(clang loop hints)
#define TIMES4(x) x x x x
typedef int *restrict Ints;
typedef int Four __attribute__((vector_size(16)));
void use(int);
int get(int);
float sqrtf(float);
__attribute__((convergent)) void barrier(void);
__attribute__((convergent, const)) int shuffle(int);
int A[1024], B[1024], C[1024], M[256][256], N[256][256];
