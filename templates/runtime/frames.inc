/* Through these, host code tells heddle's runtime which of it is running. */
/* NOLINTBEGIN: it is C. */
#ifdef __cplusplus
extern "C" {
#endif
struct heddle_variable;
struct heddle_frame {
  struct heddle_frame* caller; /* Null if that is code which heddle has not seen. */
  unsigned long earlier_device_calls;
  struct heddle_variable* variables;
  long* steps;   /* What its statement goes on to touch, after the call that it is making. */
  long standing; /* How many those are, or -1 if they may be anything. */
  const char* place;
};
struct heddle_variable {
  struct heddle_variable* older;
  struct heddle_frame* frame;
  long address;
  unsigned long bytes;
  const char *place, *ending;
};
struct heddle_thread {
  struct heddle_frame* caller; /* Of the next function or region that starts. */
  unsigned long device_calls;
  int is_alert; /* Otherwise the device holds nothing. */
};
extern __thread struct heddle_thread heddle_this_thread;
void heddle_announce(int is_urgent, const char* place, const char* script, int count, ...);
void heddle_return(struct heddle_frame* caller, unsigned long device_calls, const char* place);
void heddle_end_variable(struct heddle_variable* variable);
#ifdef __cplusplus
}
#endif
/* NOLINTEND */
