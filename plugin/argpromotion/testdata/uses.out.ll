@kept = global ptr null

define internal i32 @stores_through(ptr %p) {
  %v = load i32, ptr %p, align 4
  store i32 0, ptr %p, align 4
  ret i32 %v
}

define internal i32 @keeps(ptr %p) {
  %v = load i32, ptr %p, align 4
  store ptr %p, ptr @kept, align 8
  ret i32 %v
}

define internal i32 @offsets(ptr %p) {
  %e = getelementptr i32, ptr %p, i64 1
  %v = load i32, ptr %e, align 4
  ret i32 %v
}

define internal i32 @loads_twice(i32 %p) {
  %s = add i32 %p, %p
  ret i32 %s
}

define void @caller(ptr %q) {
  %1 = call i32 @stores_through(ptr %q)
  %2 = call i32 @keeps(ptr %q)
  %3 = call i32 @offsets(ptr %q)
  %4 = load i32, ptr %q, align 4
  %5 = call i32 @loads_twice(i32 %4)
  ret void
}
