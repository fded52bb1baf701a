define internal i32 @deref(i32 %p) {
  ret i32 %p
}

define internal i32 @relay(i32 %p) {
  %v = call i32 @deref(i32 %p)
  ret i32 %v
}

define i32 @main() {
  %x = alloca i32, align 4
  %px = alloca ptr, align 8
  %ppx = alloca ptr, align 8
  store i32 42, ptr %x, align 4
  store ptr %x, ptr %px, align 8
  store ptr %px, ptr %ppx, align 8
  %1 = load ptr, ptr %ppx, align 8
  %2 = load ptr, ptr %1, align 8
  %3 = load i32, ptr %2, align 4
  %v = call i32 @relay(i32 %3)
  ret i32 %v
}
