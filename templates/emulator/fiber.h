// A stack of its own for a function that never returns, with ASan told of every switch.
#pragma once

#include <sanitizer/common_interface_defs.h>

#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <utility>

namespace heddle_emulator {

class Fiber {
 public:
  explicit Fiber(void (*loop)()) : stack_(Allocator(stack_bytes).allocate()) {
    const boost::context::preallocated place(stack_.sp, stack_.size, stack_);
    self_ = {std::allocator_arg, place, Allocator(stack_bytes),
             [this, loop](boost::context::fiber&& caller) {
               caller_ = std::move(caller);
               __sanitizer_finish_switch_fiber(nullptr, &caller_bottom_, &caller_bytes_);
               loop();
               return std::move(caller_);
             }};
  }
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  // From outside: returns at the fiber's next suspend().
  void resume() {
    void* fake_stack = nullptr;
    const char* bottom = static_cast<const char*>(stack_.sp) - stack_.size;
    __sanitizer_start_switch_fiber(&fake_stack, bottom, stack_.size);
    self_ = std::move(self_).resume();
    __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
  }

  // From inside. The next resume() may come from another host thread.
  void suspend() {
    void* fake_stack = nullptr;
    __sanitizer_start_switch_fiber(&fake_stack, caller_bottom_, caller_bytes_);
    caller_ = std::move(caller_).resume();
    __sanitizer_finish_switch_fiber(fake_stack, &caller_bottom_, &caller_bytes_);
  }

 private:
  using Allocator = boost::context::protected_fixedsize_stack;

  // A GPU thread may have 512 KiB of local memory. Pages that stay untouched cost nothing.
  static constexpr size_t stack_bytes = size_t{1} << 20;

  boost::context::stack_context stack_;
  boost::context::fiber self_;
  boost::context::fiber caller_;
  const void* caller_bottom_ = nullptr;
  size_t caller_bytes_ = 0;
};

}  // namespace heddle_emulator
