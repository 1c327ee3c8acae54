#ifdef HEDDLE_IS_SILENT
#define heddle_enter(place, steps) (void)0
#define heddle_local(...) (void)0
#define heddle_calls(is_seen, stands) (void)0
#define heddle_host(...) (void)0
#define heddle_urgent(...) (void)0
#define heddle_no_call() 0
#define heddle_may_find(marker)
#define heddle_is_seen(marker)
#define heddle_is_seen_at(symbol, alias)
#else
static __inline__ __attribute__((always_inline, unused)) void heddle_leave(struct heddle_frame* it) {
  heddle_this_thread.caller = it->caller;
  if (heddle_this_thread.is_alert) heddle_return(it->caller, it->earlier_device_calls, it->place);
}
#define heddle_is_alert __builtin_expect(heddle_this_thread.is_alert, 0)
#define heddle_enter(place, steps) \
  long heddle_steps[4 * steps + 1]; \
  struct heddle_frame heddle_here __attribute__((cleanup(heddle_leave))) = { \
      heddle_this_thread.caller, heddle_this_thread.device_calls, 0, heddle_steps, 0, place}
#define heddle_local(name, applies, address, bytes, place, ending) \
  struct heddle_variable heddle_##name __attribute__((cleanup(heddle_end_variable))) = { \
      heddle_here.variables, &heddle_here, (long)address, applies ? bytes : 0, place, \
      applies ? ending : ""}; \
  heddle_here.variables = &heddle_##name
#define heddle_calls(is_seen, stands) \
  (void)(heddle_here.standing = -stands, heddle_this_thread.caller = (is_seen) ? &heddle_here : 0)
#define heddle_host(...) (heddle_is_alert ? heddle_announce(0, __VA_ARGS__) : (void)0)
#define heddle_urgent(...) heddle_announce(1, __VA_ARGS__)
#define heddle_no_call() \
  (heddle_this_thread.caller = 0, heddle_host("a call that stays on the host", "unseen", 0), 0)
#define heddle_finds(marker, place) (&marker ? 1 : (heddle_host(place, "unseen", 0), 0))
#define heddle_may_find(marker) \
  extern char marker __asm__(#marker) __attribute__((weak, visibility("hidden")));
#define heddle_is_seen(marker) heddle_may_find(marker) char marker;
#define heddle_is_seen_at(symbol, alias) \
  __asm__(".weakref heddle_" alias ", " symbol "\n.pushsection heddle_seen, \"aw\"\n" \
          ".balign 8\n.quad heddle_" alias "\n.popsection");
#endif
