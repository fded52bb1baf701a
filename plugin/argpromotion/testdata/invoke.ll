; An invoke is a call too.

declare i32 @personality(...)

; want ArgumentPromoted
define internal i32 @callee(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}

; want PromotionOfExported
define i32 @caller(ptr %q) personality ptr @personality {
  %v = invoke i32 @callee(ptr %q) to label %done unwind label %caught
done:
  ret i32 %v
caught:
  %e = landingpad { ptr, i32 } cleanup
  ret i32 0
}
