#include <TH/TH.h>
#include <THC/THCDeviceTensor.cuh>
#include "generic/b.c"

void blur(THFloatTensor *t) { THFloatTensor_conv2Dmul(t, 0, 1, t, t, 1, 1, "V", "X"); }
