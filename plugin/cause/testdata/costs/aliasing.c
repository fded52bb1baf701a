// Values that go through memory in every iteration, and their twins that do not.
#include <stddef.h>
#include <stdint.h>

typedef struct { uint8_t *bytes; int count; uint8_t key; } Buffer;
void elsewhere(int);

void through_struct(Buffer *b) {
  for (int i = 0; i < b->count; i++) // want RepeatedLoad(Load=b->count; Writer@+1=b->bytes[i]; Pointer@-1=b)
    b->bytes[i] ^= b->key; // want RepeatedLoad(Load=b->bytes), RepeatedLoad(Load=b->key; Effect=-)
}

void hoisted(Buffer *b) {
  Buffer local = *b;
  for (int i = 0; i < local.count; i++)
    local.bytes[i] ^= local.key;
}

void restricted(Buffer *restrict b) {
  for (int i = 0; i < b->count; i++)
    b->bytes[i] ^= b->key;
}

void told_apart_by_type(float *a, const int *n) {
  for (int i = 0; i < *n; i++)
    a[i] += 1;
}

void same_type(int *a, const int *n) {
  for (int i = 0; i < *n; i++) // want RepeatedLoad(Load=*n; Why=both have the same type, and the pointers may be equal)
    a[i] += 1;
}

extern int width;
extern char *line;

void through_globals(void) {
  for (int i = 0; i < width; i++) // want RepeatedLoad(Load=width; Pointer=-)
    line[i] += 3; // want RepeatedLoad(Load=line)
}

void row_of_rows(uint8_t **rows, int y, int n) {
  for (int x = 0; x < n; x++)
    rows[y][x] += 1; // want RepeatedLoad(Load=rows[y]; Writer=rows[y][x]; Pointer=rows)
}

struct inline_data { size_t size; char data[4096]; };

void neighbouring_field(struct inline_data *s, char *out) {
  for (size_t i = 0; i < s->size; i++) // want RepeatedLoad(Load=s->size; Writer=out[i])
    out[i] = s->data[i] + 1;
}

void changed_by_call(const int *scale, int n) {
  for (int i = 0; i < n; i++)
    elsewhere(i * *scale); // want BlockingCall(Callee=elsewhere), RepeatedLoad(Load=*scale; WriterKind=call)
}

struct writer { char *out; size_t at; };

void position_in_memory(struct writer *w, const char *in, int n) {
  for (int i = 0; i < n; i++)
    w->out[w->at++] = in[i] + 1; // want RepeatedLoad(Load=w->out), RepeatedStore(Store=w->at; Other=w->out[w->at++])
}

void sum_in_memory(float *total, const float *a, int n) {
  for (int i = 0; i < n; i++)
    *total += a[i]; // want Reduction, RepeatedStore(Store=*total; Other=a[i]; Pointer=total)
}

typedef struct { unsigned low, high; } Totals;
extern Totals *watched;
void reset(Totals *);

unsigned passed_on(const unsigned *v, Buffer *b, int n) {
  Totals t;
  reset(&t);
  uint8_t *marks = b->bytes;
  for (int i = 0; i < n; i++) {
    t.low += v[i] & 255; // want LocalEscapes(Local@-4=t; Type=Totals; Bytes=8; Escape@-3=reset(&t); Other@+2=marks[i])
    t.high += v[i] >> 8;
    marks[i] = v[i];
  }
  return t.low ^ t.high;
}

unsigned published(const unsigned *v, Buffer *b, int n) {
  Totals spare = {0}, t = {0};
  watched = &t;
  elsewhere(1);
  uint8_t *marks = b->bytes;
  for (int i = 0; i < n; i++) {
    t.low += v[i]; // want LocalEscapes(Local@-5=t; How=stored in; Escape@-4=watched)
    t.high ^= v[i];
    marks[i] = v[i];
  }
  elsewhere(0);
  return t.low + spare.low;
}

unsigned on_a_rare_path(const unsigned *v, int n) {
  Totals t = {0};
  for (int i = 0; i < n; i++) {
    t.low += v[i]; // want LocalEscapes(Local=t; Escape@+2=reset(&t))
    if (v[i] == 12345)
      reset(&t); // want BlockingCall(Callee=reset)
  }
  return t.low;
}

unsigned escapes_afterwards(const unsigned *v, uint8_t *restrict marks, int n) {
  Totals t = {0};
  for (int i = 0; i < n; i++) {
    t.low += v[i];
    marks[i] = v[i];
  }
  reset(&t);
  return t.low;
}

unsigned works_on_a_copy(const unsigned *v, uint8_t *restrict marks, int n) {
  Totals first;
  reset(&first);
  Totals t = first;
  for (int i = 0; i < n; i++) {
    t.low += v[i];
    marks[i] = v[i];
  }
  return t.low;
}

float handed_on_afterwards(const float *v, Buffer *b, int n) {
  struct { float sum; int count; } t = {0};
  for (int i = 0; i < n; i++) {
    t.count += v[i] > 0; // want RunningValue, LocalEscapes(Local=t; Escape@+3=reset((Totals *)&t))
    b->bytes[i] = t.count; // want RepeatedLoad(Load=b->bytes)
  }
  reset((Totals *)&t);
  return t.sum;
}

struct text { char *data; long length; };
#define EACH_BYTE(i, t) for (long i = 0; i < (t)->length; i++)
#define BYTE(t, i) ((t)->data[i])

void in_macros(struct text *t) {
  EACH_BYTE(i, t) // want RepeatedLoad(Load=<value in EACH_BYTE(i, t)>)
    BYTE(t, i) += 13; // want RepeatedLoad(Load=<pointer in BYTE(t, i)>; Writer=BYTE(t, i))
}

void watch_counter(int *);
int *watched_cells;

void escaped_counter(int n, int by) {
  int i;
  watch_counter(&i);
  for (i = 0; i < n; i++) // want LocalEscapes(Local=i)
    watched_cells[i] += by;
}
