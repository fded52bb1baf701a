; Only an internal function has all its callers in sight.

; want PromotionOfExported
define i32 @exported(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}

; want ArgumentPromoted
define internal i32 @hidden(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}

; want PromotionOfExported
define void @caller(ptr %q) {
  call i32 @exported(ptr %q)
  call i32 @hidden(ptr %q)
  ret void
}
