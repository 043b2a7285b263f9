// A small program for the fuzzer's seeds. It has an operator with a dtype switch, an error path, a
// registration table, an exception table and thread-local data, and needs no library.
extern "C" [[noreturn, gnu::noinline]] void abort() { __builtin_trap(); }
extern "C" void __gxx_personality_v0() {}
extern "C" void __aeabi_unwind_cpp_pr0() {}
extern "C" void __aeabi_unwind_cpp_pr1() {}
extern "C" void __cxa_end_cleanup() {}
extern "C" void _Unwind_Resume() {}

const char* volatile last_message;
#ifdef __linux__
__attribute__((tls_model("initial-exec"))) thread_local int calls = 1;
#else
int calls = 1;
#endif

struct Tensor {
  signed char dtype;
  void* data;
};

template <typename T>
[[gnu::noinline]] void add(const Tensor& tensor) {
  static_cast<T*>(tensor.data)[0] += static_cast<T*>(tensor.data)[1];
}

namespace torch::executor::native {
void add_out(const Tensor& tensor) {
  switch (tensor.dtype) {
    case 0:
      return add<unsigned char>(tensor);
    case 1:
      return add<signed char>(tensor);
    case 2:
      return add<short>(tensor);
    case 3:
      return add<int>(tensor);
    case 4:
      return add<long long>(tensor);
    default:
      last_message = "Unhandled dtype %s for %s";
      abort();
  }
}
}  // namespace torch::executor::native

struct Kernel {
  const char* name;
  void (*run)(const Tensor&);
} kernels[] = {{"aten::add.out", torch::executor::native::add_out}};

extern "C" void _start(const Tensor& tensor) {
  struct Counter {
    ~Counter() { ++calls; }
  } counter;
  kernels[0].run(tensor);
}
