#if __cplusplus < 201703L
#error "This file needs -std=c++17."
#endif
#ifdef __HIP_DEVICE_COMPILE__
#if defined(__GFX9__) || \
    (__has_builtin(__builtin_amdgcn_ballot_w64) && !__has_builtin(__builtin_amdgcn_ballot_w32))
static_assert(warp_lanes == 64, "This card's waves have 64 lanes. Give heddle its --arch.");
#else
static_assert(warp_lanes == 32, "This card's waves have 32 lanes. Give heddle its --arch.");
#endif
#endif
