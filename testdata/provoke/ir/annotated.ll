; RUN: opt -passes=annotation-remarks
define void @cleared(ptr %p) !dbg !3 {
  call void @bzero(ptr %p, i64 8), !annotation !5, !dbg !4
  %at = getelementptr i8, ptr %p, i64 8, !annotation !5, !dbg !4
  ret void
}

declare void @bzero(ptr, i64)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "annotated.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "cleared", file: !1, line: 1, unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 2, scope: !3)
!5 = !{!"auto-init"}
