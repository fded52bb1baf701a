; The pointer must only be loaded from.

@kept = global ptr null

; want PromotionOfUsedPointer store
define internal i32 @stores_through(ptr %p) {
  %v = load i32, ptr %p
  store i32 0, ptr %p
  ret i32 %v
}

; want PromotionOfUsedPointer store
define internal i32 @keeps(ptr %p) {
  %v = load i32, ptr %p
  store ptr %p, ptr @kept
  ret i32 %v
}

; want PromotionOfUsedPointer getelementptr
define internal i32 @offsets(ptr %p) {
  %e = getelementptr i32, ptr %p, i64 1
  %v = load i32, ptr %e
  ret i32 %v
}

; want ArgumentPromoted
define internal i32 @loads_twice(ptr %p) {
  %v = load i32, ptr %p
  %w = load i32, ptr %p
  %s = add i32 %v, %w
  ret i32 %s
}

; want PromotionOfExported
define void @caller(ptr %q) {
  call i32 @stores_through(ptr %q)
  call i32 @keeps(ptr %q)
  call i32 @offsets(ptr %q)
  call i32 @loads_twice(ptr %q)
  ret void
}
