; The callers may load only if the function always would, or if the pointer is known to be good.

declare void @may_exit() memory(none)

; want PromotionOfUnsafeLoad
define internal i32 @maybe_null(ptr %p, i1 %c) {
  br i1 %c, label %read, label %skip
read:
  %v = load i32, ptr %p
  ret i32 %v
skip:
  ret i32 0
}

; want PromotionOfUnsafeLoad
define internal i32 @too_small(ptr %p, i1 %c) {
  br i1 %c, label %read, label %skip
read:
  %v = load i32, ptr %p
  ret i32 %v
skip:
  ret i32 0
}

; want PromotionOfUnsafeLoad
define internal i32 @misaligned(ptr %p, i1 %c) {
  br i1 %c, label %read, label %skip
read:
  %v = load i32, ptr %p
  ret i32 %v
skip:
  ret i32 0
}

; want PromotionOfUnsafeLoad
define internal i32 @after_an_exit(ptr %p) {
  call void @may_exit()
  %v = load i32, ptr %p
  ret i32 %v
}

; want ArgumentPromoted
define internal i32 @given_a_local(ptr %p, i1 %c) {
  br i1 %c, label %read, label %skip
read:
  %v = load i32, ptr %p
  ret i32 %v
skip:
  ret i32 0
}

; want ArgumentPromoted
define internal i32 @promised(ptr dereferenceable(4) align 4 %p, i1 %c) {
  br i1 %c, label %read, label %skip
read:
  %v = load i32, ptr %p
  ret i32 %v
skip:
  ret i32 0
}

; want PromotionOfExported
define void @caller(ptr %q) {
  %word = alloca i32
  %byte = alloca i8, align 4
  %bytes = alloca [4 x i8], align 1
  call i32 @maybe_null(ptr %word, i1 true)
  call i32 @maybe_null(ptr null, i1 false)
  call i32 @too_small(ptr %byte, i1 false)
  call i32 @misaligned(ptr %bytes, i1 false)
  call i32 @after_an_exit(ptr %q)
  call i32 @given_a_local(ptr %word, i1 true)
  call i32 @promised(ptr %q, i1 true)
  ret void
}
