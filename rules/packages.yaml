# What `savings` knows of the libraries that a package's binaries may each hold a copy of.
format: 1

savings:
  duplicate-files:
    - step: runtime
      what: the C++ runtime
      names:
        core: [__gxx_personality_v0, __cxa_throw]
        # Where a stripped file has hidden those.
        messages: [terminate called after throwing*, terminating*exception of type*]
        archives: [libstdc++.a, libsupc++.a, libc++.a, libc++_static.a, libc++abi.a]
        shared: [libc++_shared.so, libc++.so*, libc++abi.so*, libstdc++.so*, libstdc++-*]
      drops: [__cxa_*, __gxx_personality_v0, __dynamic_cast, _ZN10__cxxabiv1*, _ZNK10__cxxabiv1*,
              _ZT*N10__cxxabiv1*, _ZN9__gnu_cxx*, _ZNK9__gnu_cxx*, _ZNS*, _ZNKS*, _ZSt*, "_ZT?S*",
              "_ZT?NS*", _ZTv*_NS*, _ZThn*_NS*, _ZGTtNS*, _ZGTtNKS*, _Znw*, _Zna*, _Zdl*, _Zda*,
              __gcclibcxx_*, _Unwind_*, "_ZT??", "_ZT?P?", "_ZT?PK?", "_ZT?D*", "_ZT?PD*", "_ZT?PKD*"]
      edit: >-
        Link these as one library, or all against one shared runtime: -DANDROID_STL=c++_shared on
        Android, and elsewhere without -static-libstdc++.
      risk: A shared runtime that you have to ship is larger than any one of these copies.
