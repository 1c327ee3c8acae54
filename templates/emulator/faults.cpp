#include "faults.h"

#include <sanitizer/asan_interface.h>
#include <unistd.h>

#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "cuda_runtime.h"
#include "device_memory.h"

namespace heddle_emulator {
namespace {

thread_local const char* running_kernel = nullptr;
struct sigaction earlier_segv_action;
int calls_to_failure = 0;
pid_t started_in = 0;
bool is_unloading = false;

void say_where() {
  if (running_kernel == nullptr) return;
  std::fprintf(stderr, "heddle: note: in %s, block (%u, %u, %u), thread (%u, %u, %u)\n",
               running_kernel, blockIdx.x, blockIdx.y, blockIdx.z, threadIdx.x, threadIdx.y,
               threadIdx.z);
}

// A crash in host code is the user's, and must look as it would without the emulator.
void on_segv(int signal, siginfo_t* fault, void*) {
  if (running_kernel != nullptr) fail("invalid access %s", describe(fault->si_addr).c_str());
  sigaction(signal, &earlier_segv_action, nullptr);
  std::raise(signal);
}

int catch_wild_accesses() {
  struct sigaction action = {};
  action.sa_sigaction = on_segv;
  action.sa_flags = SA_SIGINFO;
  return sigaction(SIGSEGV, &action, &earlier_segv_action);
}

}  // namespace

void fail(const char* format, ...) {
  std::fflush(stdout);
  std::fputs("heddle: emulator error: ", stderr);
  va_list arguments;
  va_start(arguments, format);
  std::vfprintf(stderr, format, arguments);
  va_end(arguments);
  std::fputc('\n', stderr);
  say_where();
  _exit(EXIT_FAILURE);
}

void fail_call(int number) {
  calls_to_failure = number;
  started_in = 0;
  last_error = lasting_error = cudaSuccess;
}

cudaError_t status_of_runtime() {
  [[maybe_unused]] static const int is_watching = std::atexit([] { is_unloading = true; });
  if (started_in == 0) started_in = getpid();
  if (is_unloading) return last_error = cudaErrorCudartUnloading;
  return started_in == getpid() ? cudaSuccess : last_error = cudaErrorInitializationError;
}

cudaError_t status_of_call(cudaError_t error) {
  if (const cudaError_t unusable = status_of_runtime()) return unusable;
  if (calls_to_failure == 0 || --calls_to_failure != 0) return lasting_error;
  if (error == cudaErrorLaunchFailure) lasting_error = error;
  return last_error = error;
}

RunningKernel::RunningKernel(const char* kernel) {
  [[maybe_unused]] static const int installed = catch_wild_accesses();
  running_kernel = kernel;
}

RunningKernel::~RunningKernel() { running_kernel = nullptr; }

}  // namespace heddle_emulator

extern "C" void __asan_on_error() {
  if (heddle_emulator::running_kernel == nullptr) return;
  std::fprintf(stderr, "heddle: emulator error: invalid %s of %zu bytes %s\n",
               __asan_get_report_access_type() != 0 ? "store" : "load",
               __asan_get_report_access_size(),
               heddle_emulator::describe(__asan_get_report_address()).c_str());
  heddle_emulator::say_where();
}

extern "C" void __ubsan_on_report() { heddle_emulator::say_where(); }
