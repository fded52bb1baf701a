// RUN: cc -O2 --target=aarch64-linux-gnu -march=armv9-a+sme2 -mllvm -aarch64-stack-hazard-remark-size=64
// RUN: cc -O0 --target=aarch64-linux-gnu -march=armv9-a+sme2
// RUN22: cc -O2 --target=aarch64-linux-gnu -march=armv9-a+sme2 -mllvm -aarch64-new-sme-abi=false
void plain(void);
void streaming(void) __arm_streaming { plain(); }
void matrix(void) __arm_inout("za") { plain(); }
void table(void) __arm_inout("zt0") { plain(); }
#if __clang_major__ >= 22
void agnostic(void) __arm_agnostic("sme_za_state") { plain(); }
#endif
double near(int a, double b) __arm_streaming {
  volatile int x = a;
  volatile double y = b;
  return x + y;
}
__SVInt32_t scalable(__SVInt32_t a) {
  volatile __SVInt32_t b = a;
  return b;
}
