// Copies of whole structs, and allocations.
#include <stdlib.h>
#include <string.h>

typedef struct { double cell[40]; } Grid;
typedef struct { int x, y; } Point;
void look(const Grid *);
double external(int scale, Grid g);
Grid made(Grid from);
void use(void *);

__attribute__((noinline)) double corner(Grid grid, int at) { return grid.cell[at]; }
static double inlined(Grid grid) { return grid.cell[3]; }

double by_value(const Grid *grids, int i) {
  return corner(grids[i], i) + 1; // want AggregateCopy(Value=grids[i]; Type=Grid; Bytes=320; Callee=corner; Parameter@-4=grid)
}

double to_another_file(const Grid *g) {
  return external(2, *g) + 1; // want AggregateCopy(Value=*g; Callee=external; Parameter=-)
}

double after_a_result_slot(const Grid *g) {
  Grid result = made(*g); // want AggregateCopy(Value=*g; Callee=made)
  return result.cell[0];
}

double optimized_away(const Grid *g) { return inlined(*g); }

void assigned(Grid *to, const Grid *from) {
  to[1] = from[2]; // want AggregateCopy(Value=from[2]; Bytes=320; Callee=-; Destination=-)
}

double initialized(const Grid *grids, int i) {
  Grid mine = grids[i]; // want AggregateCopy(Value=grids[i]; Type=Grid; Destination=a local variable)
  look(grids);
  return mine.cell[i];
}

void small(Point *to, const Point *from) { *to = *from; }

void plain_bytes(char *to, const char *from) { memcpy(to, from, 300); }

void copy_loop(double *restrict to, const double *restrict from) {
  for (int i = 0; i < 500; i++)
    to[i] = from[i];
}

void table(void) {
  int weights[24] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3, 2, 3, 8, 4, 6, 2, 6, 4}; // want TableCopy(Local=weights; Bytes=96)
  use(weights);
}

void scratch(int n) {
  for (int i = 0; i < n; i++) {
    void *p = malloc(256); // want AllocationInLoop(Site=malloc(256); Bytes=256; When=in every iteration; Release@+2=free(p)), BlockingCall(Callee=malloc)
    use(p); // want BlockingCall
    free(p); // want BlockingCall
  }
}

int scratch_optimized_away(int n) {
  int s = 0;
  for (int i = 0; i < n; i++) {
    int *p = malloc(sizeof *p);
    *p = i * i;
    s ^= *p;
    free(p);
  }
  return s;
}

void outside_a_loop(void) { use(malloc(8)); }

static double scaled(double k, Grid grid, int at) {
  grid.cell[at / 2] = k;
  return grid.cell[at];
}

double inlined_but_still_copied(const Grid *grids, int i) {
  return scaled(2, grids[i], i); // want AggregateCopy(Value=grids[i]; Type=Grid; Callee=scaled; Parameter@-6=grid)
}

Grid returned(const Grid *grids, int i) {
  return grids[i]; // want AggregateCopy(Value=grids[i]; Bytes=320)
}

typedef struct { int weights[600], bias; } Loose;
int weigh_loose(unsigned, Loose);
int less_aligned_than_an_argument(const Loose *all, unsigned i) {
  return weigh_loose(i, all[i & 1]); // want AggregateCopy(Value=all[i & 1]; Callee=weigh_loose)
}
