/* What THC.h added. The state holds nothing: the device, the stream and the handles are torch's current ones. */
#ifndef THC_PORT_H
#define THC_PORT_H

#include "th.h"

#if __has_include(<cuda_runtime.h>)
#include <cuda.h>
#include <cuda_runtime.h>
#define THCudaCheck(call) do { \
    cudaError_t th_error = (cudaError_t)(call); \
    THAssertMsg(th_error == cudaSuccess, "cuda runtime error (%d): %s", th_error, cudaGetErrorString(th_error)); \
} while (0)
#define THCudaCheckWarn THCudaCheck
static inline cudaError_t THCudaMalloc(THCState *state, void **memory, size_t size) { return cudaMalloc(memory, size); }
static inline cudaError_t THCudaFree(THCState *state, void *memory) { return cudaFree(memory); }
static inline struct cudaDeviceProp *THCState_getCurrentDeviceProperties(THCState *state)
{
    static __thread struct cudaDeviceProp properties;
    int device;
    THCudaCheck(cudaGetDevice(&device));
    THCudaCheck(cudaGetDeviceProperties(&properties, device));
    return &properties;
}
#else
typedef struct CUstream_st *cudaStream_t;
#endif
#if __has_include(<cublas_v2.h>)
#include <cublas_v2.h>
#else
typedef struct cublasContext *cublasHandle_t;
#endif

#define THC_API TH_API
#define THC_EXTERNC TH_EXTERNC
#define THCTensor TH_CONCAT_3(TH, CReal, Tensor)
#define THCTensor_(NAME) TH_CONCAT_4(TH, CReal, Tensor_, NAME)
#define THCStorage TH_CONCAT_3(TH, CReal, Storage)
#define THCStorage_(NAME) TH_CONCAT_4(TH, CReal, Storage_, NAME)
#define THCAssertSameGPU(condition) THAssertMsg(condition, "the tensors are on different GPUs")
#define THCublasCheck(call) do { int th_status = (call); THAssertMsg(!th_status, "cublas error %d", th_status); } while (0)
#define THCCeilDiv(a, b) (((a) + (b) - 1) / (b))

static inline void *th_current(const char *what)
{
    th_slot result = {0};
    th_run(what, th_Byte, 1, &result);
    return (void *)result.whole;
}
static inline cudaStream_t THCState_getCurrentStream(THCState *state) { return (cudaStream_t)th_current("stream"); }
static inline cublasHandle_t THCState_getCurrentBlasHandle(THCState *state) { return (cublasHandle_t)th_current("handle"); }

#include "th_cuda_types.h"

#endif
