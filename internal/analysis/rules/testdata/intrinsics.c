#include <emmintrin.h>
#include <stdio.h>
__attribute__((noinline)) void brighten(__m128i *rows, const __m128i *light, int n) {
  for (int i = 0; i < n; i++) { // want whyopt/Throughput/Mixed; never not vectorized
    __m128i low = _mm_mulhi_epi16(rows[i], light[i]), high = _mm_madd_epi16(rows[i], light[i]);
    rows[i] = _mm_packus_epi16(_mm_srai_epi16(low, 2), _mm_srai_epi16(high, 3)); // heat 90 on pack
  }
}
int main(int argc, char **argv) {
  static __m128i rows[256], light[256];
  brighten(rows, light, 255 + argc);
  printf("%d\n", _mm_cvtsi128_si32(rows[argc]));
}
