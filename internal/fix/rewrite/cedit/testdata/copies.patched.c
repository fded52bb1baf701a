#include <stdio.h>

typedef struct table { int cells[64], turn; } Table;
static Table all[2];
int weigh(const struct table *, int);

static void place(int *cells) { cells[0] = 9; }
static int peek(const int *cells) { return cells[1]; }

int weigh(const Table *t, int at) { return t->cells[at] + peek(t->cells) + (int)sizeof *t; }
static int undo(Table t) { all[0].turn = 5; return t.turn; }
static int step(Table t) { return t.turn++; }
static int callback(Table t) { return t.turn; }
static int fresh(Table t) { return t.turn; }
static int search(Table t, int depth) { all[1].turn++; return (depth ? search(all[1], depth - 1) : 0) + t.turn; }
static const Table *at(int i) { return &all[i]; }
static Table make(void) { Table t = {{1}, 2}; return t; }

static int locals(Table *from) {
  const Table *seen = from;
  int total = seen->turn + seen->cells[3];
  Table scratch = *from;
  place(scratch.cells);
  Table old = *from;
  from->turn++;
  static const int primes[] = {2, 3, 5};
  int mixed[] = {2, total};
  int counts[] = {0, 0};
  place(counts);
  return total + scratch.cells[0] + old.turn + primes[old.turn % 3] + mixed[1] + counts[0];
}

int main(void) {
  int (*pointer)(Table) = callback;
  Table *second = &all[1];
  printf("%d %d ", weigh(&all[0], 1), weigh(second, 2));
  printf("%d ", undo(all[0]));
  printf("%d %d %d ", step(all[0]), pointer(all[0]), fresh(make()));
  const Table *first = at(0);
  printf("%d %d ", first->turn, at(1)->turn);
  printf("%d\n", locals(all));
}
