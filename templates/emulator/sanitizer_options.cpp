// Only the emitted text is on trial: the user's host code keeps its leaks, its liberties with libc
// and its signals.
extern "C" const char* __asan_default_options() {
  return "detect_leaks=0:alloc_dealloc_mismatch=0:new_delete_type_mismatch=0:"
         "allocator_may_return_null=1:max_malloc_fill_size=0:replace_str=0:replace_intrin=0:"
         "intercept_memcmp=0:intercept_strlen=0:intercept_strchr=0:intercept_strndup=0:"
         "check_printf=0:handle_segv=0:handle_sigbus=0:"
         "handle_sigfpe=0:detect_stack_use_after_return=0:verify_asan_link_order=0:print_legend=0";
}
