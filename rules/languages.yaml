# What holds for every program: the runtime libraries of C, C++ and Rust. It has no signs, so it
# always applies.
format: 1

dtypes:
  types:
    bool: bool
    signed char: int8
    unsigned char: uint8
    short: int16
    unsigned short: uint16
    int: int32
    unsigned int: uint32
    long: intlong
    unsigned long: uintlong
    long long: int64
    unsigned long long: uint64
    __int64: int64
    unsigned __int64: uint64
    half: float16
    __fp16: float16
    _Float16: float16
    __bf16: bfloat16
    float: float32
    double: float64
    complex<float>: complex64
    complex<double>: complex128

errors:
  aborts:
    - abort
    - __assert
    - __assert2
    - __assert_fail
    - __assert_func
    - __assert_perror_fail
    - __assert_rtn
    - __aeabi_assert
    - __stack_chk_fail*
    - __chk_fail
    - __fortify_fail
    - __libc_fatal
    - __android_log_assert
    - __ubsan_handle_*_abort
    - __cxa_throw*
    - __cxa_rethrow
    - __cxa_bad_cast
    - __cxa_bad_typeid
    - __cxa_pure_virtual
    - __cxa_deleted_virtual
    - __cxa_call_unexpected
    - __cxa_call_terminate
    - __cxa_end_cleanup
    - __clang_call_terminate
    - _Unwind_Resume
    - _Unwind_SjLj_Resume
    - std::terminate
    - std::rethrow_exception
    - std::__glibcxx_assert_fail
    - std*::__libcpp_verbose_abort
    - match: std*::(__throw_*)
      # These throw only if the stream's mask asks for it.
      except: "*_if_*"
    # Objective-C's, and those of Microsoft's runtime.
    - objc_exception_throw
    - objc_exception_rethrow
    - objc_terminate
    - _CxxThrowException
    - _wassert
    - _purecall
    - _invoke_watson
    - _invalid_parameter_noinfo_noreturn
    - __report_gsfailure
    - __report_rangecheckfailure
    - __std_terminate
    - std::_Xbad_*
    - std::_X*_error
    - std::_Xinvalid_argument
    - std::_Xout_of_range
    - std::_Throw_*
    - core::panicking::panic*
    - core::panicking::assert_failed*
    - core::option::unwrap_failed
    - core::option::expect_failed
    - core::result::unwrap_failed
    - core::slice::index::slice_*_fail
    - core::str::slice_error_fail
    - alloc::alloc::handle_alloc_error
    - alloc::raw_vec::capacity_overflow
    - alloc::raw_vec::handle_error
    - std::panicking::begin_panic
    - std::process::abort
    - "*rust_begin_unwind"
  reports: [__cxa_allocate_exception, __cxa_free_exception, __cxa_begin_catch]
  exits: [exit, _exit, _Exit, quick_exit, pthread_exit, thrd_exit, longjmp, _longjmp, siglongjmp,
          __longjmp_chk, __libc_start_main, __libc_init, std::process::exit, ExitProcess,
          ExitThread]

logging:
  # With what compilers and C libraries turn the calls into.
  printers: [printf, iprintf, fprintf, fiprintf, __printf_chk, __fprintf_chk, puts, fputs, fwrite,
             printk]
  # A place in the source, or a level. "error" is none: programs report errors whatever their
  # settings.
  marks: ["%s:%d", "%s:%u", "trace:", "[trace", "debug:", "[debug", "info:", "[info", "warn:", "[warn"]
  assertions: "*assert*"
  assertions_off: -DNDEBUG

toolchain:
  prebuilt: [
    # C libraries, and newlib's stubs for system calls.
    libc.a, libc_nano.a, libc_nonshared.a, libg.a, libg_nano.a, libm.a, libm-2.*.a, libpthread.a,
    libnosys.a, librdimon*.a, libgloss.a, libsemihost.a,
    # The compilers' own.
    libgcc*.a, libclang_rt.*, libatomic.a, libunwind.a, libstdc++*.a, libsupc++*.a, libc++*.a,
    # Microsoft's, as its maps name them.
    LIBCMT, LIBCMTD, MSVCRT, MSVCRTD, libcpmt, libcpmtd, msvcprt, msvcprtd, libucrt, libucrtd,
    libvcruntime, libvcruntimed, libmingw*.a,
    # Start-up files.
    "*crt0.o", "*crt1.o", crti.o, crtn.o, crtbegin*.o, crtend*.o]
  throwers: "*throw*"
  personalities: "*_personality*"
  typeinfo_classes: __cxxabiv1::*
  sources: [/usr/include/*, /usr/lib/*, "*/include/c++/*", "*/sysroot/usr/include/*", "*/newlib/*",
            "*/libgcc/*", "*/libstdc++-v3/*", /rustc/*, "*/rustlib/src/*"]
  names: ["std::*", "__*", DW.ref.*, "core::*", "alloc::*"]
  hints:
    doubles:
      uses: [__aeabi_d*, __aeabi_*2d, __*df3, __*df2, __float*df, __fix*dfsi, __fix*dfdi]
      advice: >-
        This processor does double arithmetic in software. Where float is enough, give literals
        the f suffix, as in 3.3f; -Wdouble-promotion finds the others.
    static destructors:
      uses: [__aeabi_atexit, __cxa_atexit]
      advice: >-
        A static object has a destructor, which is registered to run at exit. If the program never
        exits, give the object a trivial one, or compile with Clang's -fno-c++-static-destructors.
  variants:
    # libg.a is libc.a by another name.
    C library:
      full: [libc.a, libg.a]
      small: [libc_nano.a, libg_nano.a]
      flag: --specs=nano.specs
    C++ library:
      full: [libstdc++.a, libsupc++.a]
      small: [libstdc++_nano.a, libsupc++_nano.a]
      flag: --specs=nano.specs

model_lists:
  nicknames: {byte: uint8, char: int8, short: int16, int: int32, long: int64, half: float16,
              float: float32, double: float64, boolean: bool, fp16: float16, fp32: float32,
              fp64: float64, f16: float16, f32: float32, f64: float64, bf16: bfloat16, i8: int8,
              s8: int8, u8: uint8, i16: int16, s16: int16, i32: int32, s32: int32, i64: int64}
