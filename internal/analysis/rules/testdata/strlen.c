#include <stdio.h>
#include <string.h>
static char text[20000];
__attribute__((noinline)) void upper(char *s) {
  for (size_t i = 0; i < strlen(s); i++) // want whyopt/RepeatedCall; heat 90 beneath strlen
    s[i] = s[i] >= 'a' ? s[i] - 32 : s[i];
}
int main(void) {
  for (int r = 0; r < 100; r++) { memset(text, 'a' + r % 26, sizeof text - 1); upper(text); }
  printf("%c\n", text[5]);
}
