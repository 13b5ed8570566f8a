/* Comes before each CUDA source: what the toolkit has dropped since. */
#include <stdint.h>
#include <stdio.h>

/* Templates, so that they give way where the toolkit still has the function. */
#define TH_SHUFFLE(name) template <class T> __device__ T name(T value, int lane, int width = 32) \
    { return name##_sync(__activemask(), value, lane, width); }
#define TH_VOTE(name) template <class T> __device__ unsigned name(T holds) { return name##_sync(__activemask(), holds); }
TH_SHUFFLE(__shfl) TH_SHUFFLE(__shfl_up) TH_SHUFFLE(__shfl_down) TH_SHUFFLE(__shfl_xor)
TH_VOTE(__ballot) TH_VOTE(__any) TH_VOTE(__all)
