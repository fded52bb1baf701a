declare void @unknown()

define internal i32 @store_first(ptr %p, ptr %out) {
  store i32 0, ptr %out, align 4
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

define internal i32 @call_first(ptr %p) {
  call void @unknown()
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

define internal i32 @store_on_one_path(ptr %p, ptr %out, i1 %c) {
  br i1 %c, label %side, label %join

side:                                             ; preds = %0
  store i32 0, ptr %out, align 4
  br label %join

join:                                             ; preds = %side, %0
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

define internal i32 @store_later_in_a_loop(ptr %p, ptr %out) {
  br label %loop

loop:                                             ; preds = %loop, %0
  %v = load i32, ptr %p, align 4
  store i32 0, ptr %out, align 4
  %more = icmp ne i32 %v, 0
  br i1 %more, label %loop, label %done

done:                                             ; preds = %loop
  ret i32 %v
}

define internal i32 @store_last(i32 %p, ptr %out) {
  store i32 0, ptr %out, align 4
  ret i32 %p
}

define internal i32 @restricted(i32 %p, ptr %out) {
  store i32 0, ptr %out, align 4
  ret i32 %p
}

define void @caller(ptr %q) {
  %own = alloca i32, align 4
  %1 = call i32 @store_first(ptr %q, ptr %q)
  %2 = call i32 @call_first(ptr %q)
  %3 = call i32 @store_on_one_path(ptr %q, ptr %q, i1 true)
  %4 = call i32 @store_later_in_a_loop(ptr %q, ptr %q)
  %5 = load i32, ptr %q, align 4
  %6 = call i32 @store_last(i32 %5, ptr %q)
  %7 = load i32, ptr %q, align 4
  %8 = call i32 @restricted(i32 %7, ptr %own)
  ret void
}
