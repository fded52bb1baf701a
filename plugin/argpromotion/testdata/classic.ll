; An int *** becomes an int, through a caller that only passes it on.

; want ArgumentPromoted as ptr
; want ArgumentPromoted as ptr
; want ArgumentPromoted as i32
define internal i32 @deref(ptr %p) {
  %a = load ptr, ptr %p
  %b = load ptr, ptr %a
  %v = load i32, ptr %b
  ret i32 %v
}

; want ArgumentPromoted as ptr
; want ArgumentPromoted as ptr
; want ArgumentPromoted as i32
define internal i32 @relay(ptr %p) {
  %v = call i32 @deref(ptr %p)
  ret i32 %v
}

define i32 @main() {
  %x = alloca i32
  %px = alloca ptr
  %ppx = alloca ptr
  store i32 42, ptr %x
  store ptr %x, ptr %px
  store ptr %px, ptr %ppx
  %v = call i32 @relay(ptr %ppx)
  ret i32 %v
}
