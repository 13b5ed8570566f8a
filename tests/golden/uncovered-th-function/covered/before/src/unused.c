void old(void) { THFloatTensor_gels(); }
