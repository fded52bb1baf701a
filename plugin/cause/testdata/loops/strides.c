// Accesses that are not to consecutive elements.
#include "arrays.h"

void backwards(void) {
  for (int i = N - 1; i >= 0; i--)
    u[i] = v[i] + 1;
}

void every_other(void) {
  for (int i = 0; i < N; i += 2)
    u[i] = v[i] + 1;
}

void odd_from_even(void) {
  for (int i = 1; i < N; i += 2)
    u[i] = u[i - 1] + v[i];
}

void spread(void) {
  for (int i = 0; i < N / 2; i++)
    u[2 * i] = v[i] * w[i] + x[i] * v[i]; // want StridedAccess@18-21(Access=u[2 * i])
}

void every_tenth(void) {
  for (int i = 0; i < N / 10; i++)
    u[i] = v[10 * i]; // want StridedAccess@18-21(Access=v[10 * i])
}

void step_unknown(int step) {
  for (int i = 0; i < N; i += step) // want UnknownTripCount@18
    u[i] += v[i];
}

void stride_unknown(int stride) {
  for (int i = 0; i < M; i++)
    u[i * stride] += v[i];
}

void two_counters(void) {
  int k = 0;
  for (int i = 0; i < N / 2; i++) {
    u[i] = v[k] - x[i];
    v[k] = u[i] + w[k];
    k += 2;
  }
}

void columns(void) {
  for (int i = 0; i < M; i++)
    for (int j = 0; j < M; j++)
      p2[j][i] += q2[j][i] * r2[j][i]; // want ColumnWalk
}

void clear_columns(void) {
  for (int i = 0; i < M; i++) {
    for (int j = 0; j < M; j++)
      p2[j][i] = 0; // want ColumnWalk
    p2[i][i] = 1;
  }
}

void columns_of_unknown_width(double *a, int rows, int width) {
  for (int c = 0; c < width; c++)
    for (int r = 0; r < rows; r++)
      a[r * width + c] *= 2; // want ColumnWalk
}

void transpose(void) {
  for (int i = 0; i < M; i++)
    for (int j = 0; j < M; j++)
      p2[i][j] = q2[j][i];
}

void one_operand_transposed(void) {
  for (int i = 0; i < M; i++)
    for (int j = 0; j < M; j++)
      p2[i][j] = p2[i][j] * r2[j][i] + q2[i][j];
}

void diagonal(void) {
  for (int i = 0; i < M; i++)
    p2[i][i] += q2[i][i] * r2[i][i]; // want StridedAccess(Access=q2[i][i]), StridedAccess(Access=r2[i][i]), StridedAccess(Access=p2[i][i])
}

struct particle { double position, speed, mass, charge, spare[4]; };

void one_field(struct particle *p, int n) {
  for (int i = 0; i < n; i++)
    p[i].position += p[i].speed; // want StridedAccess(Access=p[i].speed), StridedAccess(Access=p[i].position)
}

void pairs(float *restrict out, const float *restrict in, int n) {
  for (int i = 0; i < n; i++)
    out[i] = in[2 * i] + in[2 * i + 1];
}

void five_at_a_time(float alpha) {
  for (int i = 0; i < N; i += 5) {
    u[i] += alpha * v[i];
    u[i + 1] += alpha * v[i + 1];
    u[i + 2] += alpha * v[i + 2];
    u[i + 3] += alpha * v[i + 3];
    u[i + 4] += alpha * v[i + 4];
  }
}

void gather(void) {
  for (int i = 0; i < N; i++)
    u[i] = v[pick[i]]; // want IndirectAccess(Access=v[pick[i]])
}

void gather_and_compute(void) {
  for (int i = 0; i < N; i++)
    u[i] += v[pick[i]] * w[i]; // want IndirectAccess(Access=v[pick[i]])
}

void scatter(void) {
  for (int i = 0; i < N; i++)
    u[pick[i]] = v[i]; // want IndirectAccess(Access=u[pick[i]])
}

void scatter_and_gather(void) {
  for (int i = 0; i < N; i++)
    u[pick[i]] = v[pick[i]] + w[i]; // want IndirectAccess(Access=v[pick[i]]), IndirectAccess(Access=u[pick[i]])
}

void halved_index(void) {
  for (int i = 0; i < N; i++)
    u[i] = v[i / 2];
}

void masked_index(int shift) {
  for (int i = 0; i < N; i++)
    ia[i] = ib[(i + shift) & 255];
}

void look_up(unsigned char *out, const unsigned char *in, const unsigned char *table, int n) {
  for (int i = 0; i < n; i++)
    out[i] = table[in[i]]; // want UnknownBounds(Access=table[in[i]]; Other=out[i])
}

void gather_through_pointers(float *out, const float *in, const int *at, int n) {
  for (int i = 0; i < n; i++)
    out[i] = in[at[i]] * 2; // want UnknownBounds(Access=in[at[i]])
}

void row_pointers(float **rows, int column, int n) {
  for (int i = 0; i < n; i++)
    rows[i][column] += 1; // want IndirectDependence
}

int through_each_pointer(int *const *p, int n) {
  int s = 0;
  for (int i = 0; i < n; i++)
    s += *p[i]; // want IndirectAccess(Access=*p[i])
  return s;
}

void may_overlap(float *a, const float *b, int n) {
  for (int i = 0; i < n; i++)
    a[i] += b[i]; // want RuntimeChecks(Store=a[i]; Other=b[i])
}

void unsigned_index(float *a, const float *b, unsigned from, unsigned to) {
  for (unsigned i = from; i <= to; i++)
    a[i] = b[i + 3]; // want RuntimeChecks(Store=a[i]; Other=b[i + 3])
}
