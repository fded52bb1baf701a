// The second loop is vectorized behind checks, and its scalar copy is then unrolled.
void add(int *a, const int *b, long *restrict c, long n) {
  for (long i = 0; i < n; i++)
    c[7 * i] = n / c[7 * i];
  for (long i = 0; i < n; i++)
    a[i] += b[i];
}

int main(void) {}
