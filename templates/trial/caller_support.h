/* Follows the user's file, in C or C++ of any age, for the code that calls its functions. */
#ifdef __cplusplus
extern "C" {
#endif
void* heddle_trial_fresh(void);       /* Zeros, enough for any struct, until the call is over. */
void heddle_trial_point(const void*); /* Points a pointer at such zeros. */
/* Each takes an argument's number, and the address and size of the variable that it stands for. */
void heddle_trial_set(int, const void*, unsigned long);
void heddle_trial_hold(int, const void*, unsigned long); /* It is copied in, and out at the end. */
void heddle_trial_constant(int, const void*, unsigned long);       /* It keeps its own values. */
int heddle_trial_lies_in(const void*, const void*, unsigned long); /* A cell, in some bytes. */
unsigned long heddle_trial_length(int, int); /* Of a container, by its data and size, or -1. */
int heddle_trial_begin(void);
void heddle_trial_end(void);
#ifdef _OPENMP
void heddle_trial_teams(int) __asm__("omp_set_max_active_levels");
#else
#define heddle_trial_teams(levels) (void)0
#endif
#ifdef __cplusplus
}
#endif

/* Tells whether to call. The gap puts all of the callee's frame in stack that was just painted. */
#define heddle_trial_start()                                 \
  __extension__({                                            \
    int heddle_calls = heddle_trial_begin();                 \
    __asm__ __volatile__("" : : "r"(__builtin_alloca(256))); \
    heddle_calls;                                            \
  })

#if defined(__cplusplus) && __cplusplus >= 201103L
template <typename HeddleVector>
auto heddle_trial_resize(HeddleVector& heddle_it, unsigned long heddle_length, int)
    -> decltype(heddle_it.shrink_to_fit()) {
  heddle_it.resize(heddle_length);
  heddle_it.shrink_to_fit();
}

template <typename HeddleSpan>
auto heddle_trial_resize(HeddleSpan& heddle_it, unsigned long heddle_length, long)
    -> decltype(void(heddle_it.subspan(0))) {
  heddle_it =
      HeddleSpan(static_cast<decltype(heddle_it.data())>(heddle_trial_fresh()), heddle_length);
}

template <typename HeddleArray>
void heddle_trial_resize(HeddleArray&, unsigned long, ...) {}

template <typename HeddleContainer>
void heddle_trial_fill(const HeddleContainer& heddle_it, int heddle_data, int heddle_size) {
  heddle_trial_resize(const_cast<HeddleContainer&>(heddle_it),
                      heddle_trial_length(heddle_data, heddle_size), 0);
  if (heddle_data < 0) return;
  heddle_trial_hold(heddle_data, heddle_it.data(), heddle_it.size() * sizeof *heddle_it.data());
}

template <typename HeddleContainer>
void heddle_trial_clear(const HeddleContainer& heddle_it) {
  heddle_trial_resize(const_cast<HeddleContainer&>(heddle_it), 0, 0);
}
#endif
