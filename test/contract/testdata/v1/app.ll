; ModuleID = 'histogram.c'
source_filename = "histogram.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%struct.Picture = type { ptr, i32, i8, i8 }

@main.weights = internal global [4096 x float] zeroinitializer, align 16
@.str = private unnamed_addr constant [18 x i8] c"%.0f %u %u %u %u\0A\00", align 1

; Function Attrs: nofree noinline norecurse nosync nounwind memory(readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable
define dso_local void @stretch(ptr noundef readonly captures(none) %0) local_unnamed_addr #0 !dbg !29 !remark.ids !32 !whyopt.flags !33 {
  %2 = getelementptr inbounds nuw i8, ptr %0, i64 8, !remark !34
  %3 = load i32, ptr %2, align 8, !dbg !36, !tbaa !37, !remark !41
  %4 = icmp sgt i32 %3, 0, !dbg !43
  br i1 %4, label %5, label %8, !dbg !44

5:                                                ; preds = %1
  %6 = getelementptr inbounds nuw i8, ptr %0, i64 12, !remark !34
  %7 = getelementptr inbounds nuw i8, ptr %0, i64 13, !remark !34
  br label %9, !dbg !44

8:                                                ; preds = %9, %1
  ret void, !dbg !45

9:                                                ; preds = %5, %9
  %10 = phi i64 [ 0, %5 ], [ %18, %9 ]
  %11 = load ptr, ptr %0, align 8, !dbg !46, !tbaa !47, !remark !48
  %12 = getelementptr inbounds nuw i8, ptr %11, i64 %10, !dbg !50, !remark !51
  %13 = load i8, ptr %12, align 1, !dbg !50, !tbaa !53, !remark !51
  %14 = load i8, ptr %6, align 4, !dbg !54, !tbaa !55, !remark !56
  %15 = sub i8 %13, %14, !dbg !58
  %16 = load i8, ptr %7, align 1, !dbg !59, !tbaa !60, !remark !56
  %17 = mul i8 %15, %16, !dbg !61
  store i8 %17, ptr %12, align 1, !dbg !62, !tbaa !53
  %18 = add nuw nsw i64 %10, 1, !dbg !63
  %19 = load i32, ptr %2, align 8, !dbg !36, !tbaa !37, !remark !64
  %20 = sext i32 %19 to i64, !dbg !66
  %21 = icmp slt i64 %18, %20, !dbg !66
  br i1 %21, label %9, label %8, !dbg !67, !llvm.loop !68, !remark !71
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

; Function Attrs: nofree noinline norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local float @energy(ptr noundef readonly captures(none) %0, i32 noundef %1) local_unnamed_addr #2 !dbg !79 !remark.ids !80 !whyopt.flags !33 {
  %3 = icmp sgt i32 %1, 0, !dbg !81
  br i1 %3, label %4, label %26, !dbg !82

4:                                                ; preds = %2
  %5 = zext nneg i32 %1 to i64, !dbg !83
  %6 = and i64 %5, 3, !dbg !84
  %7 = icmp ult i32 %1, 4, !dbg !84
  br i1 %7, label %12, label %8, !dbg !84

8:                                                ; preds = %4
  %9 = and i64 %5, 2147483644, !dbg !84
  br label %28, !dbg !84

10:                                               ; preds = %28
  %11 = icmp eq i64 %6, 0, !dbg !84
  br i1 %11, label %26, label %12, !dbg !84

12:                                               ; preds = %10, %4
  %13 = phi i64 [ 0, %4 ], [ %47, %10 ]
  %14 = phi float [ 0.000000e+00, %4 ], [ %46, %10 ]
  %15 = icmp ne i64 %6, 0, !dbg !85
  tail call void @llvm.assume(i1 %15), !dbg !85
  br label %16, !dbg !85

16:                                               ; preds = %16, %12
  %17 = phi i64 [ %13, %12 ], [ %23, %16 ]
  %18 = phi float [ %14, %12 ], [ %22, %16 ]
  %19 = phi i64 [ 0, %12 ], [ %24, %16 ]
  %20 = getelementptr inbounds nuw float, ptr %0, i64 %17, !dbg !86
  %21 = load float, ptr %20, align 4, !dbg !86, !tbaa !87
  %22 = tail call float @llvm.fmuladd.f32(float %21, float %21, float %18), !dbg !89
  %23 = add nuw nsw i64 %17, 1, !dbg !90
  %24 = add i64 %19, 1, !dbg !91
  %25 = icmp eq i64 %24, %6, !dbg !91
  br i1 %25, label %26, label %16, !dbg !91, !llvm.loop !92, !remark !94

26:                                               ; preds = %10, %16, %2
  %27 = phi float [ 0.000000e+00, %2 ], [ %46, %10 ], [ %22, %16 ], !dbg !98
  ret float %27, !dbg !99

28:                                               ; preds = %28, %8
  %29 = phi i64 [ 0, %8 ], [ %47, %28 ]
  %30 = phi float [ 0.000000e+00, %8 ], [ %46, %28 ]
  %31 = phi i64 [ 0, %8 ], [ %48, %28 ]
  %32 = getelementptr inbounds nuw float, ptr %0, i64 %29, !dbg !86
  %33 = load float, ptr %32, align 4, !dbg !86, !tbaa !87
  %34 = tail call float @llvm.fmuladd.f32(float %33, float %33, float %30), !dbg !100
  %35 = getelementptr inbounds nuw float, ptr %0, i64 %29, !dbg !86
  %36 = getelementptr inbounds nuw i8, ptr %35, i64 4, !dbg !86
  %37 = load float, ptr %36, align 4, !dbg !86, !tbaa !87
  %38 = tail call float @llvm.fmuladd.f32(float %37, float %37, float %34), !dbg !101
  %39 = getelementptr inbounds nuw float, ptr %0, i64 %29, !dbg !86
  %40 = getelementptr inbounds nuw i8, ptr %39, i64 8, !dbg !86
  %41 = load float, ptr %40, align 4, !dbg !86, !tbaa !87
  %42 = tail call float @llvm.fmuladd.f32(float %41, float %41, float %38), !dbg !102
  %43 = getelementptr inbounds nuw float, ptr %0, i64 %29, !dbg !86
  %44 = getelementptr inbounds nuw i8, ptr %43, i64 12, !dbg !86
  %45 = load float, ptr %44, align 4, !dbg !86, !tbaa !87
  %46 = tail call float @llvm.fmuladd.f32(float %45, float %45, float %42), !dbg !103
  %47 = add nuw nsw i64 %29, 4, !dbg !104
  %48 = add i64 %31, 4, !dbg !105
  %49 = icmp eq i64 %48, %9, !dbg !105
  br i1 %49, label %10, label %28, !dbg !105, !llvm.loop !106, !remark !94
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fmuladd.f32(float, float, float) #3

; Function Attrs: nounwind uwtable
define dso_local noundef i32 @main() local_unnamed_addr #4 !dbg !108 !remark.ids !109 !whyopt.flags !33 {
  %1 = alloca %struct.Picture, align 8
  %2 = alloca [4 x i32], align 16
  call void @llvm.lifetime.start.p0(ptr nonnull %1) #10, !dbg !110
  %3 = tail call noalias dereferenceable_or_null(16384) ptr @malloc(i64 noundef 16384) #11, !dbg !111, !remark !112
  store ptr %3, ptr %1, align 8, !dbg !114, !tbaa !47
  %4 = getelementptr inbounds nuw i8, ptr %1, i64 8, !dbg !115
  store i32 16384, ptr %4, align 8, !dbg !114, !tbaa !37
  %5 = getelementptr inbounds nuw i8, ptr %1, i64 12, !dbg !115
  store i8 16, ptr %5, align 4, !dbg !114, !tbaa !55
  %6 = getelementptr inbounds nuw i8, ptr %1, i64 13, !dbg !115
  store i8 3, ptr %6, align 1, !dbg !114, !tbaa !60
  %7 = getelementptr inbounds nuw i8, ptr %1, i64 14, !dbg !115
  store i16 0, ptr %7, align 2, !dbg !115
  br label %8, !dbg !116

8:                                                ; preds = %8, %0
  %9 = phi i64 [ 0, %0 ], [ %29, %8 ], !remark !51
  %10 = mul nuw nsw i64 %9, %9, !dbg !117
  %11 = lshr i64 %10, 5, !dbg !118
  %12 = trunc i64 %11 to i8, !dbg !118
  %13 = getelementptr inbounds nuw i8, ptr %3, i64 %9, !dbg !119
  store i8 %12, ptr %13, align 1, !dbg !120, !tbaa !53
  %14 = or disjoint i64 %9, 1, !dbg !121
  %15 = mul nuw nsw i64 %14, %14, !dbg !117
  %16 = lshr i64 %15, 5, !dbg !122
  %17 = trunc i64 %16 to i8, !dbg !122
  %18 = getelementptr inbounds nuw i8, ptr %3, i64 %14, !dbg !119
  store i8 %17, ptr %18, align 1, !dbg !123, !tbaa !53
  %19 = or disjoint i64 %9, 2, !dbg !124
  %20 = mul nuw nsw i64 %19, %19, !dbg !117
  %21 = lshr i64 %20, 5, !dbg !125
  %22 = trunc i64 %21 to i8, !dbg !125
  %23 = getelementptr inbounds nuw i8, ptr %3, i64 %19, !dbg !119
  store i8 %22, ptr %23, align 1, !dbg !126, !tbaa !53
  %24 = or disjoint i64 %9, 3, !dbg !127
  %25 = mul nuw nsw i64 %24, %24, !dbg !117
  %26 = lshr i64 %25, 5, !dbg !128
  %27 = trunc i64 %26 to i8, !dbg !128
  %28 = getelementptr inbounds nuw i8, ptr %3, i64 %24, !dbg !119
  store i8 %27, ptr %28, align 1, !dbg !129, !tbaa !53
  %29 = add nuw nsw i64 %9, 4, !dbg !130
  %30 = icmp eq i64 %29, 16384, !dbg !131
  br i1 %30, label %32, label %8, !dbg !132, !llvm.loop !133, !remark !136

31:                                               ; preds = %32
  call void @llvm.lifetime.start.p0(ptr nonnull %2) #10, !dbg !139
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 16 dereferenceable(16) %2, i8 0, i64 16, i1 false), !dbg !140
  br label %58, !dbg !141

32:                                               ; preds = %8, %32
  %33 = phi i32 [ %47, %32 ], [ 0, %8 ]
  %34 = phi double [ %46, %32 ], [ 0.000000e+00, %8 ]
  call void @stretch(ptr noundef nonnull %1), !dbg !142, !remark !143
  %35 = and i32 %33, 16383, !dbg !145
  %36 = zext nneg i32 %35 to i64, !dbg !146
  %37 = getelementptr inbounds nuw i8, ptr %3, i64 %36, !dbg !146
  %38 = load i8, ptr %37, align 1, !dbg !146, !tbaa !53, !remark !147
  %39 = and i8 %38, 15, !dbg !149
  %40 = uitofp nneg i8 %39 to float, !dbg !150
  %41 = and i32 %33, 4095, !dbg !151
  %42 = zext nneg i32 %41 to i64, !dbg !152
  %43 = getelementptr inbounds nuw float, ptr @main.weights, i64 %42, !dbg !152
  store float %40, ptr %43, align 4, !dbg !153, !tbaa !87
  %44 = tail call float @energy(ptr noundef nonnull @main.weights, i32 noundef 4096), !dbg !154, !remark !155
  %45 = fpext float %44 to double, !dbg !154
  %46 = fadd double %34, %45, !dbg !157
  %47 = add nuw nsw i32 %33, 1, !dbg !158
  %48 = icmp eq i32 %47, 20000, !dbg !159
  br i1 %48, label %31, label %32, !dbg !160, !llvm.loop !161, !remark !164

49:                                               ; preds = %58
  %50 = load i32, ptr %2, align 16, !dbg !171, !tbaa !24, !remark !172
  %51 = getelementptr inbounds nuw i8, ptr %2, i64 4, !dbg !174
  %52 = load i32, ptr %51, align 4, !dbg !174, !tbaa !24, !remark !172
  %53 = getelementptr inbounds nuw i8, ptr %2, i64 8, !dbg !175
  %54 = load i32, ptr %53, align 8, !dbg !175, !tbaa !24, !remark !172
  %55 = getelementptr inbounds nuw i8, ptr %2, i64 12, !dbg !176
  %56 = load i32, ptr %55, align 4, !dbg !176, !tbaa !24, !remark !172
  %57 = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str, double noundef %46, i32 noundef %50, i32 noundef %52, i32 noundef %54, i32 noundef %56), !dbg !177, !remark !178
  tail call void @free(ptr noundef nonnull %3) #10, !dbg !180, !remark !181
  call void @llvm.lifetime.end.p0(ptr nonnull %2) #10, !dbg !183
  call void @llvm.lifetime.end.p0(ptr nonnull %1) #10, !dbg !183
  ret i32 0, !dbg !184

58:                                               ; preds = %58, %31
  %59 = phi i64 [ 0, %31 ], [ %75, %58 ]
  %60 = getelementptr inbounds nuw i8, ptr %3, i64 %59, !dbg !185
  %61 = load i8, ptr %60, align 1, !dbg !185, !tbaa !53, !remark !147
  %62 = lshr i8 %61, 6, !dbg !186
  %63 = zext nneg i8 %62 to i64, !dbg !187
  %64 = getelementptr inbounds nuw i32, ptr %2, i64 %63, !dbg !187
  %65 = load i32, ptr %64, align 4, !dbg !188, !tbaa !24
  %66 = add i32 %65, 1, !dbg !189
  store i32 %66, ptr %64, align 4, !dbg !190, !tbaa !24
  %67 = getelementptr inbounds nuw i8, ptr %3, i64 %59, !dbg !185
  %68 = getelementptr inbounds nuw i8, ptr %67, i64 1, !dbg !185
  %69 = load i8, ptr %68, align 1, !dbg !185, !tbaa !53, !remark !147
  %70 = lshr i8 %69, 6, !dbg !186
  %71 = zext nneg i8 %70 to i64, !dbg !187
  %72 = getelementptr inbounds nuw i32, ptr %2, i64 %71, !dbg !187
  %73 = load i32, ptr %72, align 4, !dbg !188, !tbaa !24
  %74 = add i32 %73, 1, !dbg !191
  store i32 %74, ptr %72, align 4, !dbg !192, !tbaa !24
  %75 = add nuw nsw i64 %59, 2, !dbg !193
  %76 = icmp eq i64 %75, 16384, !dbg !194
  br i1 %76, label %49, label %58, !dbg !195, !llvm.loop !196, !remark !198
}

; Function Attrs: mustprogress nofree nounwind willreturn allockind("alloc,uninitialized") allocsize(0) memory(inaccessiblemem: readwrite)
declare !dbg !202 noalias noundef ptr @malloc(i64 noundef) local_unnamed_addr #5

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #6

; Function Attrs: nofree nounwind
declare !dbg !204 noundef i32 @printf(ptr noundef readonly captures(none), ...) local_unnamed_addr #7

; Function Attrs: mustprogress nounwind willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite)
declare !dbg !206 void @free(ptr allocptr noundef captures(none)) local_unnamed_addr #8

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write)
declare void @llvm.assume(i1 noundef) #9

attributes #0 = { nofree noinline norecurse nosync nounwind memory(readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { nofree noinline norecurse nosync nounwind memory(argmem: read) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #4 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { mustprogress nofree nounwind willreturn allockind("alloc,uninitialized") allocsize(0) memory(inaccessiblemem: readwrite) "alloc-family"="malloc" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #6 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #7 = { nofree nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #8 = { mustprogress nounwind willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite) "alloc-family"="malloc" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #9 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }
attributes #10 = { nounwind }
attributes #11 = { nounwind allocsize(0) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7, !8, !11, !14, !15, !16, !19, !20}
!llvm.ident = !{!23}
!llvm.errno.tbaa = !{!24}
!remark.units = !{!28}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, producer: "Debian clang version 22.1.8 (1~deb12u1)", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "histogram.c", directory: "/src/v1", checksumkind: CSK_MD5, checksum: "13b0d05526c964445b0a7cd2de50b11c")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = !{i32 6, !"whyopt.float-abi", !9}
!9 = !{!10}
!10 = !{!"hard", !"histogram.c"}
!11 = !{i32 6, !"whyopt.short-enums", !12}
!12 = !{!13}
!13 = !{!"off", !"histogram.c"}
!14 = !{i32 6, !"whyopt.short-wchar", !12}
!15 = !{i32 6, !"whyopt.pack-struct", !12}
!16 = !{i32 6, !"whyopt.long-double", !17}
!17 = !{!18}
!18 = !{!"80", !"histogram.c"}
!19 = !{i32 6, !"whyopt.ms-bitfields", !12}
!20 = !{i32 6, !"whyopt.char", !21}
!21 = !{!22}
!22 = !{!"signed", !"histogram.c"}
!23 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!24 = !{!25, !25, i64 0}
!25 = !{!"int", !26, i64 0}
!26 = !{!"omnipotent char", !27, i64 0}
!27 = !{!"Simple C/C++ TBAA"}
!28 = !{!"\00\EC\0B\13\F4WHYO\01\01\8D\0B\00\00\F9\FA\E0h\05\B0\7FsF\BEuVC\F4\01\0Bhistogram.c\07/src/v1\07compile\012\01\03\0Bhistogram.c\99\C9\7F\F9\87\94\E4Q\15/usr/include/stdlib.h+S\\\09S\B3D\1E\14/usr/include/stdio.h\CF\8E\ECd,\16J\95\01\0Cflags.modulevhistogram.c\00float-abi=hard\00short-enums=off\00short-wchar=off\00pack-struct=off\00long-double=80\00ms-bitfields=off\00char=signed,\04\FF\F4\01\05\FF\F4\01\CA\C1.M\92y\11\97\93y\11\97\B1\DE\19\A7\CF\C8b\BAe\CD(\BF\F39\17\D2\A7-n\D5D_&\F1\EB\0F\CCXo\8F\1CG\F1\9E\F5\AD\D7v\1C;\7F\AD\DF\CF&D\15\85\C4w\C9\9D/\0A&!Gl\C9\7F\08\9C\E28&\CE\11!\CB\D2\F6L\D7\EET\DCS\D5\EA\AE\D9\F5\F2\02!@\08!$>\00\1F\80W\BCAHH|6^\A0\9E\D9\99\DD;N\8E\E3W\BC\B2w\A6\BB\FA\A9\EA\E7y\AAn\B6NE\0D\A8Ey\B6\A4\A82\0D\A6\BAR\9C\9B\A2\A2\C3\0AY\BD\86_L\0C9\B4\A0\02\95\CC\10\9C\18\0Bs\D2\12\9C\88\DF!\9E\99@\86\15\8C\B5\01c\84\1C\0BSG\04-\11\9C\88\87\CA,\80xf\1CY\A3\08\A4\11f\C6\D5\B8\E15\9C\8C*\01O\D0\0F7\E8\FB\EF\0F\9D\18;\AC\0C\F1\A82\CEIqa\B7\8Ea\97\B8p\B5\C5\DD\A8\D6Q~\A5\1C\F9@\AC\93Ww\EB\18v\89\0BW[\DC\8DjI\AE\94\C3I@\FC\0E\0B\B1#F\98\D4\\(\09\83Q\0D\94\D7\8A#d\0C\D3\C5\B00\CE\BD\E0\A9\D0:\E0\CEuO\8F\D1\C5\D3Q% \A8\BC\EC\A9\D0:\E0\CEuO\8F\D1\C5\07\F4p\C7@Q\9A\00Q% Tf\01Eix\8A`\18$\FF\1A\0B\05\99\80\E1\05\E8\C2\E3ucm\C0\181\82E\8FlA\18H\B7!\0Ah\89\14 \18\9E\22P\04\16\85G,s\86\1C'\12\B04lOy*\B4\0Ex\DES\A1u\C0\9D\EB\85\D4\ACw\B5Dp\22\FEr\84\\j\B6`\D1#\DB\08\C2@\BA\0DQ@K\04R\0CFI8Ba\98E!G(\A4fE\0B9N$`i\D8\9E\F7Th\1Dp\E7z\EEL\F1\E8\9C\A7B\EB\80;\D7\A7\86\F8gN\C4\03\8B\C2\0C\0B\95@\BFD\BB\07\85a\16\05\1Fd\86@\0A\14!\9A\09\82\0A\04\94`1\C0\C4\89Q\E2\E9\8E\17b\05\F1\18\8C\92p\DC\88u\F5z\AC+x\F7\1A\CC\91\A6\A5\C6\07\F4\10\DE\819\D2\B4\D4\F8\80\1E\0E\AE^@\C60]l\CE\91\A6\A5\C6m\B8\FA\DEG\1Fl\BD\145\A0\16\E5\E6\DB\9E\0A\AD\03n] \05\8AP\99\F0\08-\B0\10;b|]E\8D\83w\AF\012\86\E9bs\8E4-5n\C3\D5\F7>\FA`\EB\1F\83\9A\A3\99 X\F4\C8\16Y\A1\C2J\C2\02\C4c0J\C2\11\88\C1\89\F8+p\10\11\DE\F4\C1L+\03\853<\05'\E2\C1R\D4@y\AD\B8\89lr\87[\A0\02\C69\99\83\13\F1`)j\A0\BCV\12\06\150\AAXy\05\15\A0(\CE(\82\96\082\99 [\E2)\88\C7`\94\84#\10\AB\80\81\88\DE\04\A3\08N\C4\BFXR\D4\A54\F7\AE\BE\B7\F7\837z\AD>\F0T$\9E\\\F1\F4\18]|@\0Fa\17>\B8\FA\F0\A5\FFz>x\FF\E2\87C\E7f\D5\D0QQ\9D\FA\A9PT\B4#obD\9Be\D9\89\D1}\0D\C4\D3\ECL\99^\11Oa\B8\CFQ\07Y\F6\93\D5\BE\CBw\C4\D8\AFH\CB;\22~\BFS\FE\0Dk\93\F0\D3\EFV\E2vT\D12\EE`\19w\90e\7F\1C4\816\A63>\97\E2\DCr\92\E7\18\D6W\9F\\\AE\CE\CE\B9\E422i\C4\04\C3/\17\1E\BBH\D9\0B\C0\A2\80\8E*b\93\92\B8\DF\22\7F\0D\F2\A5\F3\90\02E(\BA\F8\90/\E0l\7F\DA\CD\C5 \CB\FE\F6\CDXNuq\9F\05\CB9 \86\89\99IHI\9C\FD\\K\0C7\8A\02c\EC\D3\F86p\FF\D0\C2\1D\11;b|\FE\AE\DC\C6\091)\09\AFJ=\1C\DD2\CE\E1\AAP\97`N\CE5\D5\CA\11\DA\BD\16\88U\A0]\1Az0o\AF\D5.\82\ED\A3\A7:\D6lf\86\9C\C9\1Df\D9\DF\0F!9{\17g\18\F6\1BT+ \A7\BB\CA\0D.\B7\E7\AC \BDz\B9\81s\08\CBr\D1\0A\CC[\97\D7\D0@,\A5v\168\9D\B4\9EGw\C8\F3\9B\85D\BD\D6\BC\DF\EA\1E\9E\D8\83\D1\17h\A2\F0 \CB\BEny\F7\E5\97\FB\CF\DD\16\D6\03\0E\E2\DC1\D4\DF3vF1Q\DFL\0DqT\A8\9B\A5\E9\89\96\CBf\B6\C6\B1BX\D3:00L\A5\1Fd\D9\EF\DB\F2\9Cw\A95\F6\C6y\E9\80c\ED\BD\04E{\C0\85\D4\AC\A9\9AID\A7\0D\1B\B7\88\14\D75x!mo\0A\D5\87\B0{}\C2o\DCj=\BD\7F\07\F5*f\D3\94\B3\ECWM\CAG`\FC\DF-\C3\BAo\91\95&\8B\1B!\98\C5M\A9\D9\C6g\C0\F0Z\D1b\A0e40)\1C\E4M\BC,\FB\F3\89\E6\FC\D1\BC\\\88\D7W\DA\7Fv\BF@\8FI\B0I\FC+\B6\9C\EF\EEl0\1E\A67='\BF7N\ECKF\80\B6\BD\91$\AAD\83\05\90b0\0D\FD\97\E2?\BF\DD\DFL\BA\AA\E7\BE\0Ai\C9\A7\C4\ABx'`<j\1F\F7G\BC>\864\9C\18G&&\D70l\A1(\9B\B6N\BA\07\1B_\95\8B~\ED\89\1F\C1\E8\C7\93\09\16\DA?\DA\80\CD\F1\A9{B\ACk\EC}\B9\81\9D,*`\D4@\85ne\D9\BF[^<UA\9E\EFr\FA\1F/\C8\D3g\FFi\C3\86#l<\F7Y\D3#n\A3\1Arq\C5\87\BE\BA\AF\1C\A3\82,\FBK[\C9\F3\D1\F9\95\C0\C2\D9\BB\A2\F7$F\CA\DD\9A\11\F5M\ED\C3\A5d\EE\DF\B9\B7&\1BGQ\F7\FA\DF\0D\9D`\9E\88P\F9.\D4\92]oA3\F0\F6>xd\D3\C4\14*!f\D9g\C7%\FAb\92\DD\17(\C1b\F8\E4\DE\E7~\A5\B7\97n,\C5\FF\C9\BD[RU\B5b\D6\A7?\C8\B2\BF\B6\A9.I\F3b\AF\22[\17\0D\F5\FB&\DB\B7\CD7\13\EDz_\B0{\8D\16&NLj\E8\CB\81\EC\CC\E7\1E[\ED\F4\95N\CA8\F0\D6\E8\CA\A8\DFiXl t\A7\81\96F\1B\B5\A43r\84\D0f\94\A6\87\DF\B6@\CF\A6\0B\DBi=\F3\85{&(\19\D7\9A\ED\FA\A4\B1\D1\15\F5\BB\EDJ\B4\8Dg\A5&m\96\95lzf\BB\F3V2\CB\1E\E8\C5\F6\1EB\CD;J\15\82\06\F2\D0\F8i\96\FD\A6\05q\84e\97~\8E\E9n\A8\BD\DE\BB\A27\91qB\05\19\B7\AA_\1F\FFZ\F2\8E\D4Nv*\B1\E8\80\D8Ra\14c\9B}W\D9\96*\D4\CE\EEy\1F0\CB~},\86\8B\FB\C9 \1C\9A\19\F1\F4\9B |\FCd\08\8D\D7,C\1D\87\E0w\C7\22x5Q\B0\AB\04\DE\A1\BC0\CE=\83\ED\BF\95\F6Aj\8D\A1\E5 ,\FB@\BE\92\C4\1A!\8E\DC\C5\FF\1FB\91\A6\CBe\94g@\F2\14 \FE\D5\96b)\9F\A3M(5\EC\15\03\FAao0n[yG\D2\F7\1B\1D\A4\B4\9F\D0\84\9E\A9\F7\\j{\CF\B2\DD\CC\93\BAH!\A0\B11\EB\07\BEV\F3\1D\F6\9BN\8AG\C4\D3\C3\D8\87\1DVH\CA\EC8\DA\A9?i\B2\C1\1Fa|t\1A\BB8\DE\86yIE\D91i9\97\AD\0FO\FFl\ABx\E4*\CF\1Cp4\13\BC\8D\87\06\98\DE\87\9E8\C0\F4\B5}\ED\B96J#\B3\80\85\82E\8Fl\91\0B\BC\D2%\B5\0D\9Fa%a\01N\8A^wI#\D1T\08&\82i\C6\EAt;\0A\A7\EF,\17\0D\B2\ECO\87f\90\8Bm%w\F7\D96G\DD\EEOZ\91\E0Lw\E6\C7G\0Bi\A0\EB\08k\10!G\9D#&gD\88\9A>\0B\A8\C0\F8\E4\FD\F4\DF>\C9ScHS\C5\F8d\F37@\FF\F8\D2\B85\E7\EE\A3\09\C5\BE\0A\1D\8A\D3\DB0\09R\C1\F8\E4>[|\DCo\1D\8C\BB\15\9B\DBMl\9D\CBj \8A\8DG\97\A4 \8C\B0\FC\8C\93e\A6\E9LO\E7\D0}\DB\FC\16\0E\9De\FF\09\00\00\FF\FF \02\0D \02\0E$\02\0E9\02\0EK\02\0E\18\02\1B\16\0C\00\00\02\18\00\02)\03\0E\00\00\02*\03\02!\05\02\0C\00\02#\0E\02\11\00\02 \03\02\22\1D\02(\0F\02)'\02(&\02)5\02)C\02)Q\02\0D\03\02\0E\1B\02\0C1\02\14\09\02\13\03\02\1C\03\02#\0B\02(\05\02'\03\00*\03\01\04\00\03\03\03\04\05\00\06\05\07\00\08\00\09\01\0B\07\0A\08\0D\0A\0F\07\01\0D\10\00\11\0F\12\0C\06\14\13\02\14\00\15\05\16\00\17\00\18\1A\19\01\1A\00\1B\03\1C\04\1D\00\1E\00\1F\1B \00!\0E\12\00\22\0C#\00$\1E%\00&\1F'\14(\12)\00\B7\03\01\04\01\01\00\01\02\04\01\01\00\02\02\04\01\02\00\02\02\04\01\02\00\02\01\04\01\03\00\03\02\04\01\03\00\02\01\04\01\04\00\04\02\04\01\04\00\02\02\04\01\01\00\02\03\05\01\02\00\05\06\03\05\01\03\00\07\06\03\05\01\04\00\07\06\04\06\01\01\00\08\09\06\02\04\01\02\00\02\02\04\01\03\00\02\02\04\01\04\00\02\02\04\01\01\00\02\05\05\0A\06\00\0A\0B\05\05\0A\09\00\0C\0B\05\05\0A\0B\00\0D\0B\06\06\0A\0C\00\0E\0B\0F\06\06\0A\0E\00\10\0B\0F\07\04\0A\10\00\11\03\05\0A\11\00\07\11\03\05\0A\12\00\07\11\03\05\0A\13\00\08\12\03\05\0A\15\00\08\12\03\05\0A\16\00\08\12\03\05\0A\17\00\08\12\03\05\0A\11\00\07\11\03\05\0A\12\00\07\11\03\05\0A\13\00\08\12\03\05\0A\15\00\08\12\03\05\0A\16\00\08\12\03\05\0A\17\00\08\12\08\03\01\18\00\09\03\01\19\00\0A\09\01\02\00\13\14\15\16\17\18\0A\09\01\01\00\19\14\15\16\1A\18\0B\08\01\03\00\1B\14\15\16\18\0B\08\01\04\00\1C\14\15\16\18\0C\03\01\18\00\0D\03\01\19\00\02\04\01\02\00\02\02\04\01\03\00\02\02\04\01\04\00\02\02\04\01\01\00\02\0E\04\11\1B\00\1D\0F\05\11\1B\00\1E\1F\0C\03\11\1C\00\10\04\11\1C\00 \11\03\0A\1D\00\12\03\0A\1D\00\13\03\0A\0C\00\13\03\0A\0E\00\14\03\0A\10\00\15\06\0A\0E\00!\22#\16\05\0A\0C\00\0E$\0F\05\0A\1E\00\1E%\0C\03\0A\10\00\17\05\0A\14\00&'\18\06\0A\14\00(()\0C\03\0A \00\0D\03\0A\00\00\19\04\0A\1D\00 \07\04\0A\10\00\11\19\04\0A \00*WHYO\01\03K\00\00\00\F9\FA\E0h\05\B0\7Fs\00\08!\11\08\11\01P\11D\11\09H\11<\11\09@\115@\114A!\F0\01\11\E5\01\F0\01\11\E5\01\F0\01\11\E5\01\F0\01\11\E4\01a10\11%0\11%0\11%0\11%0\11%0\11$\E1\04\01\00\00\FF\FF"}
!29 = distinct !DISubprogram(name: "stretch", scope: !1, file: !1, line: 12, type: !30, scopeLine: 12, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!30 = !DISubroutineType(types: !31)
!31 = !{}
!32 = !{!"\E8;\F1-\0B\00\F9\FA\E0h\05\B0\7Fs\01\08\18\10\1D\03\08\00P\1D\01!\03\F0\01\01\01\05\11\00\A5\02\03H\1D\01!\03\F0\01\01\01\A5\02\03@\1D\01!\03\F0\01\01\01\DD\02\038\00@\1D\01!\03\F0\01\01\01U\09\08\08\08\08\08\08"}
!33 = !{!"histogram.c", !"opt-level", !"2", !"frame-pointer", !"none", !"target-cpu", !"x86-64", !"target-features", !"cmov,cx8,fxsr,mmx,sse,sse2,x87", !"associative-math", !"off", !"reciprocal-math", !"off", !"finite-math-only", !"off", !"no-signed-zeros", !"off", !"no-math-errno", !"off", !"fp-contract", !"default", !"stack-protector", !"off", !"sanitizers", !"off"}
!34 = !{!35}
!35 = !{!"llvm/Hoisted", !"passed", !"", !"getelementptr"}
!36 = !DILocation(line: 13, column: 32, scope: !29)
!37 = !{!38, !25, i64 8}
!38 = !{!"", !39, i64 0, !25, i64 8, !26, i64 12, !26, i64 13}
!39 = !{!"p1 omnipotent char", !40, i64 0}
!40 = !{!"any pointer", !26, i64 0}
!41 = !{!42}
!42 = !{!"llvm/LoadWithLoopInvariantAddressInvalidated", !"missed", !""}
!43 = !DILocation(line: 13, column: 21, scope: !29, atomGroup: 25, atomRank: 1)
!44 = !DILocation(line: 13, column: 3, scope: !29, atomGroup: 26, atomRank: 1)
!45 = !DILocation(line: 15, column: 1, scope: !29, atomGroup: 7, atomRank: 1)
!46 = !DILocation(line: 14, column: 36, scope: !29)
!47 = !{!38, !39, i64 0}
!48 = !{!42, !42, !49, !42, !42}
!49 = !{!"llvm/LoadClobbered", !"missed", !"", !"ptr", !"", !"store"}
!50 = !DILocation(line: 14, column: 27, scope: !29)
!51 = !{!52}
!52 = !{!"llvm/NotPossible", !"missed", !""}
!53 = !{!26, !26, i64 0}
!54 = !DILocation(line: 14, column: 57, scope: !29)
!55 = !{!38, !26, i64 12}
!56 = !{!42, !57, !42, !42}
!57 = !{!"llvm/LoadClobbered", !"missed", !"", !"i8", !"", !"store"}
!58 = !DILocation(line: 14, column: 46, scope: !29)
!59 = !DILocation(line: 14, column: 75, scope: !29)
!60 = !{!38, !26, i64 13}
!61 = !DILocation(line: 14, column: 64, scope: !29, atomGroup: 4, atomRank: 3)
!62 = !DILocation(line: 14, column: 24, scope: !29, atomGroup: 4, atomRank: 1)
!63 = !DILocation(line: 13, column: 40, scope: !29, atomGroup: 5, atomRank: 2)
!64 = !{!42, !42, !65, !42, !42}
!65 = !{!"llvm/LoadClobbered", !"missed", !"", !"i32", !"load", !"store"}
!66 = !DILocation(line: 13, column: 21, scope: !29, atomGroup: 2, atomRank: 1)
!67 = !DILocation(line: 13, column: 3, scope: !29, atomGroup: 3, atomRank: 1)
!68 = distinct !{!68, !69, !59, !70}
!69 = !DILocation(line: 13, column: 3, scope: !29)
!70 = !{!"llvm.loop.mustprogress"}
!71 = !{!72, !73, !74, !75, !76, !77, !78}
!72 = !{!"llvm/UnsupportedUncountableLoop", !"analysis", !""}
!73 = !{!"llvm/CantIdentifyArrayBounds", !"analysis", !""}
!74 = !{!"whyopt/RepeatedLoad", !"missed", !"", !"picture->pixels", !"", !"store to", !"picture->pixels[i]", !"a char store may change an object of any type", !"addresses depend on it, so their range is not known beforehand", !"picture"}
!75 = !{!"whyopt/RepeatedLoad", !"missed", !"", !"picture->count", !"", !"store to", !"picture->pixels[i]", !"a char store may change an object of any type", !"the loop's bound depends on it, so the iterations cannot be counted beforehand", !"picture"}
!76 = !{!"whyopt/RepeatedLoad", !"missed", !"", !"picture->black", !"", !"store to", !"picture->pixels[i]", !"a char store may change an object of any type", !"", !"picture"}
!77 = !{!"whyopt/RepeatedLoad", !"missed", !"", !"picture->gain", !"", !"store to", !"picture->pixels[i]", !"a char store may change an object of any type", !"", !"picture"}
!78 = !{!"llvm/MissedDetails", !"missed", !"", !"", !"", !""}
!79 = distinct !DISubprogram(name: "energy", scope: !1, file: !1, line: 17, type: !30, scopeLine: 17, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!80 = !{!"6\C1\11+\83\03\00\F9\FA\E0h\05\B0\7Fs\89\04\08\08\08\15\09\08\08\08"}
!81 = !DILocation(line: 19, column: 21, scope: !79, atomGroup: 27, atomRank: 1)
!82 = !DILocation(line: 19, column: 3, scope: !79, atomGroup: 28, atomRank: 1)
!83 = !DILocation(line: 19, column: 21, scope: !79, atomGroup: 3, atomRank: 1)
!84 = !DILocation(line: 19, column: 3, scope: !79)
!85 = !DILocation(line: 19, column: 3, scope: !79, atomGroup: 4, atomRank: 1)
!86 = !DILocation(line: 20, column: 12, scope: !79)
!87 = !{!88, !88, i64 0}
!88 = !{!"float", !26, i64 0}
!89 = !DILocation(line: 20, column: 9, scope: !79, atomGroup: 35, atomRank: 2)
!90 = !DILocation(line: 19, column: 31, scope: !79, atomGroup: 36, atomRank: 2)
!91 = !DILocation(line: 19, column: 3, scope: !79, atomGroup: 38, atomRank: 1)
!92 = distinct !{!92, !93}
!93 = !{!"llvm.loop.unroll.disable"}
!94 = !{!95, !96, !78, !97}
!95 = !{!"llvm/CantReorderFPOps", !"analysis", !""}
!96 = !{!"whyopt/Reduction", !"missed", !"", !"sum", !"sum += weights[i] * weights[i]"}
!97 = !{!"llvm/PartialUnrolled", !"passed", !"", i32 4}
!98 = !DILocation(line: 0, scope: !79)
!99 = !DILocation(line: 21, column: 3, scope: !79, atomGroup: 9, atomRank: 1)
!100 = !DILocation(line: 20, column: 9, scope: !79, atomGroup: 5, atomRank: 2)
!101 = !DILocation(line: 20, column: 9, scope: !79, atomGroup: 39, atomRank: 2)
!102 = !DILocation(line: 20, column: 9, scope: !79, atomGroup: 43, atomRank: 2)
!103 = !DILocation(line: 20, column: 9, scope: !79, atomGroup: 47, atomRank: 2)
!104 = !DILocation(line: 19, column: 31, scope: !79, atomGroup: 48, atomRank: 2)
!105 = !DILocation(line: 19, column: 3, scope: !79, atomGroup: 50, atomRank: 1)
!106 = distinct !{!106, !84, !107, !70}
!107 = !DILocation(line: 20, column: 34, scope: !79)
!108 = distinct !DISubprogram(name: "main", scope: !1, file: !1, line: 24, type: !30, scopeLine: 24, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!109 = !{!"\05\12\04\1A\93\01\00\F9\FA\E0h\05\B0\7Fs\01\F0\02]\09\09\08a\09\DD\02\01\19\030\01\01<\09\08\F9\01\09\08\08\08\08\08\081\08\BD\02\030\01\01%\030\01\01%\030\01\01%\030\01\01|\08)\030\01\01-\030\01\01\F1\01\09\08\08 "}
!110 = !DILocation(line: 27, column: 3, scope: !108)
!111 = !DILocation(line: 27, column: 22, scope: !108, atomGroup: 1, atomRank: 2)
!112 = !{!113}
!113 = !{!"llvm/NoDefinition", !"missed", !"", !"malloc", !"main"}
!114 = !DILocation(line: 27, column: 21, scope: !108, atomGroup: 1, atomRank: 1)
!115 = !DILocation(line: 27, column: 21, scope: !108)
!116 = !DILocation(line: 28, column: 3, scope: !108, atomGroup: 30, atomRank: 1)
!117 = !DILocation(line: 29, column: 43, scope: !108)
!118 = !DILocation(line: 29, column: 25, scope: !108, atomGroup: 5, atomRank: 2)
!119 = !DILocation(line: 29, column: 5, scope: !108)
!120 = !DILocation(line: 29, column: 23, scope: !108, atomGroup: 5, atomRank: 1)
!121 = !DILocation(line: 28, column: 30, scope: !108, atomGroup: 6, atomRank: 2)
!122 = !DILocation(line: 29, column: 25, scope: !108, atomGroup: 51, atomRank: 2)
!123 = !DILocation(line: 29, column: 23, scope: !108, atomGroup: 51, atomRank: 1)
!124 = !DILocation(line: 28, column: 30, scope: !108, atomGroup: 52, atomRank: 2)
!125 = !DILocation(line: 29, column: 25, scope: !108, atomGroup: 55, atomRank: 2)
!126 = !DILocation(line: 29, column: 23, scope: !108, atomGroup: 55, atomRank: 1)
!127 = !DILocation(line: 28, column: 30, scope: !108, atomGroup: 56, atomRank: 2)
!128 = !DILocation(line: 29, column: 25, scope: !108, atomGroup: 59, atomRank: 2)
!129 = !DILocation(line: 29, column: 23, scope: !108, atomGroup: 59, atomRank: 1)
!130 = !DILocation(line: 28, column: 30, scope: !108, atomGroup: 60, atomRank: 2)
!131 = !DILocation(line: 28, column: 21, scope: !108, atomGroup: 61, atomRank: 1)
!132 = !DILocation(line: 28, column: 3, scope: !108, atomGroup: 62, atomRank: 1)
!133 = distinct !{!133, !134, !135, !70}
!134 = !DILocation(line: 28, column: 3, scope: !108)
!135 = !DILocation(line: 29, column: 51, scope: !108)
!136 = !{!137, !138, !97}
!137 = !{!"llvm/VectorizationNotBeneficial", !"missed", !""}
!138 = !{!"llvm/InterleavingNotBeneficial", !"missed", !""}
!139 = !DILocation(line: 38, column: 3, scope: !108)
!140 = !DILocation(line: 38, column: 12, scope: !108, atomGroup: 16, atomRank: 1)
!141 = !DILocation(line: 39, column: 3, scope: !108, atomGroup: 34, atomRank: 1)
!142 = !DILocation(line: 33, column: 5, scope: !108)
!143 = !{!144}
!144 = !{!"llvm/NeverInline", !"missed", !"", !"stretch", !"main", !"noinline function attribute"}
!145 = !DILocation(line: 34, column: 50, scope: !108)
!146 = !DILocation(line: 34, column: 29, scope: !108)
!147 = !{!148, !148}
!148 = !{!"llvm/LoadClobbered", !"missed", !"", !"i8", !"", !"call"}
!149 = !DILocation(line: 34, column: 58, scope: !108, atomGroup: 12, atomRank: 3)
!150 = !DILocation(line: 34, column: 29, scope: !108, atomGroup: 12, atomRank: 2)
!151 = !DILocation(line: 34, column: 19, scope: !108)
!152 = !DILocation(line: 34, column: 5, scope: !108)
!153 = !DILocation(line: 34, column: 27, scope: !108, atomGroup: 12, atomRank: 1)
!154 = !DILocation(line: 35, column: 14, scope: !108)
!155 = !{!156}
!156 = !{!"llvm/NeverInline", !"missed", !"", !"energy", !"main", !"noinline function attribute"}
!157 = !DILocation(line: 35, column: 11, scope: !108, atomGroup: 13, atomRank: 2)
!158 = !DILocation(line: 32, column: 44, scope: !108, atomGroup: 14, atomRank: 2)
!159 = !DILocation(line: 32, column: 29, scope: !108, atomGroup: 10, atomRank: 1)
!160 = !DILocation(line: 32, column: 3, scope: !108, atomGroup: 11, atomRank: 1)
!161 = distinct !{!161, !162, !163, !70}
!162 = !DILocation(line: 32, column: 3, scope: !108)
!163 = !DILocation(line: 36, column: 3, scope: !108)
!164 = !{!165, !166, !166, !167, !168, !169, !170, !78, !165}
!165 = !{!"llvm/DontUnroll", !"passed", !"", !"call"}
!166 = !{!"llvm/CantVectorizeLibcall", !"analysis", !""}
!167 = !{!"llvm/CantVectorizeInstruction", !"analysis", !""}
!168 = !{!"whyopt/RepeatedCall", !"missed", !"", !"energy(weights, 4096)", !"call", !"stretch(&picture)"}
!169 = !{!"whyopt/BlockingCall", !"missed", !"", !"stretch", !"it is marked noinline"}
!170 = !{!"whyopt/Reduction", !"missed", !"", !"sum", !"total += energy(weights, 4096)"}
!171 = !DILocation(line: 41, column: 39, scope: !108)
!172 = !{!173, !173}
!173 = !{!"llvm/LoadClobbered", !"missed", !"", !"i32", !"", !"store"}
!174 = !DILocation(line: 41, column: 53, scope: !108)
!175 = !DILocation(line: 41, column: 67, scope: !108)
!176 = !DILocation(line: 41, column: 81, scope: !108)
!177 = !DILocation(line: 41, column: 3, scope: !108)
!178 = !{!179}
!179 = !{!"llvm/NoDefinition", !"missed", !"", !"printf", !"main"}
!180 = !DILocation(line: 42, column: 3, scope: !108)
!181 = !{!182}
!182 = !{!"llvm/NoDefinition", !"missed", !"", !"free", !"main"}
!183 = !DILocation(line: 44, column: 1, scope: !108)
!184 = !DILocation(line: 43, column: 3, scope: !108, atomGroup: 24, atomRank: 1)
!185 = !DILocation(line: 40, column: 15, scope: !108)
!186 = !DILocation(line: 40, column: 33, scope: !108)
!187 = !DILocation(line: 40, column: 5, scope: !108)
!188 = !DILocation(line: 40, column: 38, scope: !108)
!189 = !DILocation(line: 40, column: 38, scope: !108, atomGroup: 20, atomRank: 2)
!190 = !DILocation(line: 40, column: 38, scope: !108, atomGroup: 20, atomRank: 1)
!191 = !DILocation(line: 40, column: 38, scope: !108, atomGroup: 63, atomRank: 2)
!192 = !DILocation(line: 40, column: 38, scope: !108, atomGroup: 63, atomRank: 1)
!193 = !DILocation(line: 39, column: 30, scope: !108, atomGroup: 64, atomRank: 2)
!194 = !DILocation(line: 39, column: 21, scope: !108, atomGroup: 65, atomRank: 1)
!195 = !DILocation(line: 39, column: 3, scope: !108, atomGroup: 66, atomRank: 1)
!196 = distinct !{!196, !197, !188, !70}
!197 = !DILocation(line: 39, column: 3, scope: !108)
!198 = !{!199, !200, !78, !201}
!199 = !{!"llvm/UnsafeDep", !"analysis", !"", !"Unsafe indirect dependence", !"histogram.c:40:5"}
!200 = !{!"whyopt/IndirectDependence", !"missed", !"", !"histogram[picture.pixels[i] / 64]", !"histogram[picture.pixels[i] / 64]", !"picture.pixels[i]"}
!201 = !{!"llvm/PartialUnrolled", !"passed", !"", i32 2}
!202 = !DISubprogram(name: "malloc", scope: !203, file: !203, line: 553, type: !30, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!203 = !DIFile(filename: "/usr/include/stdlib.h", directory: "", checksumkind: CSK_MD5, checksum: "4b47dc81a92f1fe77a152c0aac236718")
!204 = !DISubprogram(name: "printf", scope: !205, file: !205, line: 356, type: !30, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!205 = !DIFile(filename: "/usr/include/stdio.h", directory: "", checksumkind: CSK_MD5, checksum: "b5a90985555f47bfb88eff5a8f0f5b72")
!206 = !DISubprogram(name: "free", scope: !203, file: !203, line: 568, type: !30, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
