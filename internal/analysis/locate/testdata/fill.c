// GCC gives the counters of the vector loop to the line of the call.
float ramp[1000];

static void fill(float *a) {
  for (int i = 0; i < 1000; i++)
    a[i] = i;
}

int main(void) {
  fill(ramp); // vectorized
  return 0;
}
