// RUN: cc -O2 -fopenmp -DHOST -mllvm -openmp-opt-enable-merging -mllvm -openmp-print-icv-values
// RUN: device -O2 -mllvm -openmp-print-gpu-kernels
// RUN: device -O2 -foffload-lto -mllvm -openmp-opt-disable-spmdization -mllvm -openmp-opt-verbose-remarks
// RUN22: device -O0 && source=out.o opt -passes=kernel-info -pass-remarks=kernel-info
int omp_get_level(void);
void use(int);
void keep(int *);

#ifdef HOST
void twice(void) { use(omp_get_level()), use(omp_get_level()); }
void idle(void) {
#pragma omp parallel
  {}
}
void adjacent(void) {
#pragma omp parallel
  use(1);
#pragma omp parallel
  use(2);
}
#else
#pragma omp declare target
void use(int);
void keep(int *);
int total;
static void add(int *p) { total += *p; }
void privately(void) { int x = 1; add(&x); }
void escaping(void) { int x = 1; keep(&x); }
__attribute__((weak)) void replaceable(void) { total++; }
__attribute__((noinline)) void region(void) {
#pragma omp parallel
  use(3);
}
#pragma omp end declare target

void serial(void) {
#pragma omp target
  { privately(); replaceable(); }
}
void alone(void) {
#pragma omp target
  { volatile int *p = &total; __asm__ volatile("" ::: "memory"); *p = 1; }
}
void amenable(void) {
#pragma omp target teams
  {
    int x = 1;
#pragma omp parallel
    keep(&x);
  }
}
void unknown(void) {
#pragma omp target teams
  { use(1); escaping(); region(); }
}
void sharing(void) {
#pragma omp target teams
  region();
}
#endif
