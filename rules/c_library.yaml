# The functions of the C library that budgets often name, and what libraries call them instead.
format: 1

c_library:
  # newlib's reentrant forms, glibc's inner, checked and versioned ones, and the linker's --wrap.
  spellings: [_*_r, __*, __libc_*, _IO_*, __*_chk, ___*_chk, __isoc99_*, __isoc23_*, "*64",
              "*_unlocked", __wrap_*]
  other_names:
    malloc: [dlmalloc, nano_malloc, __libc_malloc_impl, __simple_malloc, __iar_dlmalloc,
             __basic_malloc, __no_free_malloc]
    free: [cfree, dlfree, nano_free, __malloc_free, __iar_dlfree, __basic_free]
    calloc: [dlcalloc, nano_calloc, __iar_dlcalloc]
    realloc: [dlrealloc, nano_realloc, __iar_dlrealloc]
    sbrk: [_sbrk]
    printf: [iprintf, _iprintf_r, __0printf, __1printf, __2printf]
    fprintf: [fiprintf, _fiprintf_r, __0fprintf, __2fprintf]
    sprintf: [siprintf, _siprintf_r, __0sprintf, __2sprintf]
    snprintf: [sniprintf, _sniprintf_r, __0snprintf, __2snprintf]
    vfprintf: [vfiprintf, _vfiprintf_r, __vfprintf_internal, __d_vfprintf, __f_vfprintf,
               __i_vfprintf]
    vsnprintf: [vsniprintf, _vsniprintf_r, __vsnprintf_internal]
    assert: [__assert_func, __assert_fail, __assert2, __assert_rtn, __aeabi_assert]
    memcpy: [__aeabi_memcpy, __aeabi_memcpy4, __aeabi_memcpy8]
    memmove: [__aeabi_memmove, __aeabi_memmove4, __aeabi_memmove8]
    memset: [__aeabi_memset, __aeabi_memset4, __aeabi_memset8]
    setjmp: [_setjmp]
    longjmp: [_longjmp]
  functions: [aligned_alloc, memalign, posix_memalign, reallocarray, strdup, strndup,
              asprintf, dprintf, vasprintf, vprintf, vsprintf, scanf, fscanf, sscanf, vfscanf,
              vsscanf, puts, putchar, fputs, fputc, gets, fgets, getchar, perror,
              fopen, freopen, fclose, fflush, fread, fwrite, fseek, tmpfile,
              abort, atexit, exit, getenv, popen, system, setlocale,
              atof, atoi, atol, strtod, strtof, strtol, strtoll, strtoul, strtoull,
              strcat, strcpy, strerror, strncat, strncpy, strtok, qsort, rand, srand,
              gmtime, localtime, mktime, strftime,
              acos, asin, atan, atan2, cos, exp, fmod, pow, sin, sqrt, tan, tanh]
