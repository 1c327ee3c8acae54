
// Each float operation rounds alone, whatever the flags.
#if defined(__clang__)
#  pragma float_control(precise, on)
#  pragma clang fp contract(off)
#  pragma clang fp exceptions(maytrap)  // -ffp-contract=fast overrides only the line above.
#elif defined(__GNUC__)
#  pragma GCC optimize("fp-contract=off", "no-unsafe-math-optimizations", "no-finite-math-only")
#else
#  pragma STDC FP_CONTRACT OFF
#endif
