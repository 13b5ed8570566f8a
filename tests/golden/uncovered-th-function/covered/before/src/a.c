#include <TH/TH.h>
#include <TH/THGenerateFloatTypes.h>

static void THFloatTensor_own(THFloatTensor *t) { THFloatTensor_zero(t); }

void run(THFloatTensor *t, THLongTensor *u)
{
    /* THFloatTensor_conv2Dmul(t) is slow. */
    THFloatTensor_own(t);
    THFloatTensor_copyLong(t, u);
    THArgCheck(THRESHOLD(t), 1, "THFloatTensor_gels() failed");
    THCudaBlas_Sgemm(state, 'n', 'n', 1, 1, 1, 1, 0, 1, 0, 1, 0, 0, 1);
}
