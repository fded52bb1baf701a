; Nothing may change the value between the entry and a load.

declare void @unknown()

; want PromotionOfChangedValue store
; want PromotionOfUsedPointer parameter 2
define internal i32 @store_first(ptr %p, ptr %out) {
  store i32 0, ptr %out
  %v = load i32, ptr %p
  ret i32 %v
}

; want PromotionOfChangedValue call
define internal i32 @call_first(ptr %p) {
  call void @unknown()
  %v = load i32, ptr %p
  ret i32 %v
}

; want PromotionOfChangedValue store
; want PromotionOfUsedPointer parameter 2
define internal i32 @store_on_one_path(ptr %p, ptr %out, i1 %c) {
  br i1 %c, label %side, label %join
side:
  store i32 0, ptr %out
  br label %join
join:
  %v = load i32, ptr %p
  ret i32 %v
}

; want PromotionOfChangedValue store
; want PromotionOfUsedPointer parameter 2
define internal i32 @store_later_in_a_loop(ptr %p, ptr %out) {
  br label %loop
loop:
  %v = load i32, ptr %p
  store i32 0, ptr %out
  %more = icmp ne i32 %v, 0
  br i1 %more, label %loop, label %done
done:
  ret i32 %v
}

; want ArgumentPromoted
; want PromotionOfUsedPointer parameter 2
define internal i32 @store_last(ptr %p, ptr %out) {
  %v = load i32, ptr %p
  store i32 0, ptr %out
  ret i32 %v
}

; want ArgumentPromoted
; want PromotionOfUsedPointer parameter 2
define internal i32 @restricted(ptr noalias %p, ptr %out) {
  store i32 0, ptr %out
  %v = load i32, ptr %p
  ret i32 %v
}

; want PromotionOfExported
define void @caller(ptr %q) {
  %own = alloca i32
  call i32 @store_first(ptr %q, ptr %q)
  call i32 @call_first(ptr %q)
  call i32 @store_on_one_path(ptr %q, ptr %q, i1 true)
  call i32 @store_later_in_a_loop(ptr %q, ptr %q)
  call i32 @store_last(ptr %q, ptr %q)
  call i32 @restricted(ptr %q, ptr %own)
  ret void
}
