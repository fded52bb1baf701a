#include <stdio.h>

typedef struct table { int cells[64], turn; } Table;
static Table all[2];
int weigh(struct table, int);

static void place(int *cells) { cells[0] = 9; }
static int peek(const int *cells) { return cells[1]; }

int /*+const-ref*/weigh(Table t, int at) { return t.cells[at] + peek(t.cells) + (int)sizeof t; }
static int /*-const-ref may change the original*/undo(Table t) { all[0].turn = 5; return t.turn; }
static int /*-const-ref may be changed*/step(Table t) { return t.turn++; }
static int /*-const-ref through a pointer*/callback(Table t) { return t.turn; }
static int /*-const-ref no address*/fresh(Table t) { return t.turn; }
static int /*-const-ref may change the original*/search(Table t, int depth) { all[1].turn++; return (depth ? search(all[1], depth - 1) : 0) + t.turn; }
static Table /*+const-ref-result*/at(int i) { return all[i]; }
static Table /*-const-ref-result outlives*/make(void) { Table t = {{1}, 2}; return t; }

static int locals(Table *from) {
  /*+const-ref-local*/Table seen = *from;
  int total = seen.turn + seen.cells[3];
  /*-const-ref-local may be changed*/Table scratch = *from;
  place(scratch.cells);
  /*-const-ref-local original may change*/Table old = *from;
  from->turn++;
  /*+static-const*/int primes[] = {2, 3, 5};
  /*-static-const not a constant*/int mixed[] = {2, total};
  /*-static-const may be changed*/int counts[] = {0, 0};
  place(counts);
  return total + scratch.cells[0] + old.turn + primes[old.turn % 3] + mixed[1] + counts[0];
}

int main(void) {
  int (*pointer)(Table) = callback;
  Table *second = &all[1];
  printf("%d %d ", weigh(all[0], 1), weigh(*second, 2));
  printf("%d ", undo(all[0]));
  printf("%d %d %d ", step(all[0]), pointer(all[0]), fresh(make()));
  Table first = at(0);
  printf("%d %d ", first.turn, at(1).turn);
  printf("%d\n", locals(all));
}
