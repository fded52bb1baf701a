; Function Attrs: memory(none)
declare void @may_exit() #0

define internal i32 @maybe_null(ptr %p, i1 %c) {
  br i1 %c, label %read, label %skip

read:                                             ; preds = %0
  %v = load i32, ptr %p, align 4
  ret i32 %v

skip:                                             ; preds = %0
  ret i32 0
}

define internal i32 @too_small(ptr %p, i1 %c) {
  br i1 %c, label %read, label %skip

read:                                             ; preds = %0
  %v = load i32, ptr %p, align 4
  ret i32 %v

skip:                                             ; preds = %0
  ret i32 0
}

define internal i32 @misaligned(ptr %p, i1 %c) {
  br i1 %c, label %read, label %skip

read:                                             ; preds = %0
  %v = load i32, ptr %p, align 4
  ret i32 %v

skip:                                             ; preds = %0
  ret i32 0
}

define internal i32 @after_an_exit(ptr %p) {
  call void @may_exit()
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

define internal i32 @given_a_local(i32 %p, i1 %c) {
  br i1 %c, label %read, label %skip

read:                                             ; preds = %0
  ret i32 %p

skip:                                             ; preds = %0
  ret i32 0
}

define internal i32 @promised(i32 %p, i1 %c) {
  br i1 %c, label %read, label %skip

read:                                             ; preds = %0
  ret i32 %p

skip:                                             ; preds = %0
  ret i32 0
}

define void @caller(ptr %q) {
  %word = alloca i32, align 4
  %byte = alloca i8, align 4
  %bytes = alloca [4 x i8], align 1
  %1 = call i32 @maybe_null(ptr %word, i1 true)
  %2 = call i32 @maybe_null(ptr null, i1 false)
  %3 = call i32 @too_small(ptr %byte, i1 false)
  %4 = call i32 @misaligned(ptr %bytes, i1 false)
  %5 = call i32 @after_an_exit(ptr %q)
  %6 = load i32, ptr %word, align 4
  %7 = call i32 @given_a_local(i32 %6, i1 true)
  %8 = load i32, ptr %q, align 4
  %9 = call i32 @promised(i32 %8, i1 true)
  ret void
}

attributes #0 = { memory(none) }
