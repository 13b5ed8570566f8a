/* What TH.h gave to an extension, apart from the functions of each element type. */
#ifndef TH_PORT_H
#define TH_PORT_H

#include <assert.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef __cplusplus
#define TH_EXTERNC extern "C"
#else
#define TH_EXTERNC extern
#endif
#define TH_API TH_EXTERNC
#ifndef M_PI
#define M_PI 3.14159265358979323846
#endif
#define TH_INDEX_BASE 0
#define THMin(X, Y) ((X) < (Y) ? (X) : (Y))
#define THMax(X, Y) ((X) > (Y) ? (X) : (Y))

/* Two steps, so that the arguments are expanded first. */
#define TH_PASTE(a, b, c, d) a##b##c##d
#define TH_QUOTE(a) #a
#define TH_QUOTED(a) TH_QUOTE(a)
#define TH_CONCAT_2(a, b) TH_PASTE(a, b, , )
#define TH_CONCAT_3(a, b, c) TH_PASTE(a, b, c, )
#define TH_CONCAT_4(a, b, c, d) TH_PASTE(a, b, c, d)
#define TH_CONCAT_STRING_2(a, b) TH_QUOTED(TH_CONCAT_2(a, b))
#define TH_CONCAT_STRING_3(a, b, c) TH_QUOTED(TH_CONCAT_3(a, b, c))
#define TH_CONCAT_STRING_4(a, b, c, d) TH_QUOTED(TH_CONCAT_4(a, b, c, d))
#define THTensor TH_CONCAT_3(TH, Real, Tensor)
#define THTensor_(NAME) TH_CONCAT_4(TH, Real, Tensor_, NAME)
#define THStorage TH_CONCAT_3(TH, Real, Storage)
#define THStorage_(NAME) TH_CONCAT_4(TH, Real, Storage_, NAME)
#define THBlas_(NAME) TH_CONCAT_4(TH, Real, Blas_, NAME)
#define THVector_(NAME) TH_CONCAT_4(TH, Real, Vector_, NAME)

/* Every element type has this layout. `owner` is 0 for memory from malloc, or else says which torch storage it is. */
#define TH_MOST_DIMENSIONS 16
#define TH_STORAGE_FIELDS(element) element *data; ptrdiff_t size; int refcount, type, device; int64_t owner;
#define TH_TENSOR_FIELDS(Storage) \
    int64_t size[TH_MOST_DIMENSIONS], stride[TH_MOST_DIMENSIONS]; \
    int nDimension; Storage *storage; ptrdiff_t storageOffset; int refcount, type, is_cuda;
typedef struct { TH_STORAGE_FIELDS(char) } th_storage;
typedef struct { TH_TENSOR_FIELDS(th_storage) } th_tensor;
enum { th_Byte, th_Char, th_Short, th_Int, th_Long, th_Float, th_Double, th_Half };

/* One argument or result, on its way between C and Python. `is_number` is 1 for a float, 2 for a positive result. */
typedef struct { int64_t whole; double number; void *pointer; int is_number; } th_slot;
typedef struct { char str[64]; } THDescBuff;
typedef struct THGenerator THGenerator;
typedef struct THCState THCState;

TH_API void th_fail(const char *file, int line, const char *format, ...) __attribute__((noreturn));
TH_API void th_run(const char *operation, int type, int is_cuda, th_slot *slots);
TH_API void *th_new_storage(int type, int is_cuda, ptrdiff_t size);
TH_API void *th_borrow(int type, int is_cuda, void *data, ptrdiff_t size);
TH_API void th_resize_storage(void *storage, ptrdiff_t size);
TH_API void th_free_storage(void *storage);
TH_API void *th_new(int type, int is_cuda);
TH_API void th_free(void *tensor);
TH_API void *th_resize(void *tensor, int count, const int64_t *size, const int64_t *stride);
TH_API void *th_place(void *tensor, void *storage, ptrdiff_t offset, int count, const int64_t *size, const int64_t *stride);
TH_API void *th_set(void *tensor, const void *source);
TH_API void *th_narrow(void *tensor, int dimension, int64_t first, int64_t size);
TH_API void *th_select(void *tensor, int dimension, int64_t index);
TH_API void *th_transpose(void *tensor, int first, int second);
TH_API void *th_unfold(void *tensor, int dimension, int64_t size, int64_t step);
TH_API void *th_squeeze(void *tensor, int dimension);
TH_API void *th_unsqueeze(void *tensor, int dimension);
TH_API void *th_expand(void *tensor, int count, const int64_t *size);
TH_API void *th_view(void *tensor, int count, const int64_t *size);
TH_API void *th_copy(void *tensor, const void *source);
TH_API void *th_sizes(int count, const int64_t *size);
TH_API int th_is_contiguous(const void *tensor);
TH_API THDescBuff th_describe(int count, const int64_t *size);

#define THError(...) th_fail(__FILE__, __LINE__, __VA_ARGS__)
#define THArgCheck(condition, number, ...) th_check(!!(condition), __FILE__, __LINE__, number, __VA_ARGS__)
TH_API void th_check(int holds, const char *file, int line, int number, const char *format, ...);
#define THAssertMsg(condition, ...) do { if (!(condition)) THError(__VA_ARGS__); } while (0)
#define THAssert(condition) THAssertMsg(condition, "Assertion `%s' failed.", #condition)
#define THCleanup(...) __VA_ARGS__
#define THArgCheckWithCleanup(condition, cleanup, ...) do { if (!(condition)) { cleanup THArgCheck(0, __VA_ARGS__); } } while (0)

static inline void THFree(void *memory) { free(memory); }
static inline void *THRealloc(void *memory, ptrdiff_t size)
{
    memory = realloc(memory, size > 0 ? size : 1);
    THAssertMsg(memory, "not enough memory for %td bytes", size);
    return memory;
}
static inline void *THAlloc(ptrdiff_t size) { return THRealloc(NULL, size); }
static inline double TH_sigmoid(double x) { return 1 / (1 + exp(-x)); }
static inline float TH_sigmoidf(float x) { return 1 / (1 + expf(-x)); }

static inline ptrdiff_t th_count(const void *tensor)
{
    const th_tensor *t = (const th_tensor *)tensor;
    ptrdiff_t count = t->nDimension > 0;
    int d;
    for (d = 0; d < t->nDimension; d++) count *= t->size[d];
    return count;
}

/* Where the nth element lies in the storage. With `skipped` >= 0, where the nth line along that dimension starts. */
static inline ptrdiff_t th_offset(const void *tensor, ptrdiff_t n, int skipped)
{
    const th_tensor *t = (const th_tensor *)tensor;
    ptrdiff_t offset = t->storageOffset;
    int d;
    for (d = t->nDimension - 1; d >= 0 && n; d--)
        if (d != skipped) offset += n % t->size[d] * t->stride[d], n /= t->size[d];
    return offset;
}

static inline ptrdiff_t th_index(const void *tensor, int count, int64_t a, int64_t b, int64_t c, int64_t d)
{
    const th_tensor *t = (const th_tensor *)tensor;
    const int64_t index[] = {a, b, c, d};
    ptrdiff_t offset = t->storageOffset;
    int n;
    THAssertMsg(t->nDimension == count, "%d indices for a tensor with %d dimensions", count, t->nDimension);
    for (n = 0; n < count; n++) {
        THAssertMsg(index[n] >= 0 && index[n] < t->size[n], "index %ld is out of range in dimension %d", (long)index[n], n);
        offset += index[n] * t->stride[n];
    }
    return offset;
}

/* An empty tensor has no dimensions, but may be asked how many rows it has. */
static inline int th_dimension(const void *tensor, int dimension)
{
    int count = ((const th_tensor *)tensor)->nDimension;
    THAssertMsg(dimension >= 0 && dimension < (count ? count : TH_MOST_DIMENSIONS),
                "dimension %d is out of range for a tensor with %d dimensions", dimension, count);
    return dimension;
}

/* Loops over elements, and over the lines along one dimension. */
#define TH_AT(TYPE, T, skipped) TYPE *T##_data = (TYPE *)(T)->storage->data + th_offset(T, th_n, skipped);
#define TH_LINE(TYPE, T, D) TH_AT(TYPE, T, D) int64_t T##_size = (T)->size[D], T##_stride = (T)->stride[D];
#define TH_LINES(T, D) (th_count(T) ? th_count(T) / (T)->size[th_dimension(T, D)] : 0)
#define TH_LOOP(first, second, third, ...) { \
    ptrdiff_t th_n, th_total = first; \
    THAssertMsg(th_total == (second) && th_total == (third), "inconsistent tensor size"); \
    for (th_n = 0; th_n < th_total; th_n++) { __VA_ARGS__ } }
#define TH_TENSOR_APPLY(X, A, ...) TH_LOOP(th_count(A), th_total, th_total, TH_AT(X, A, -1) __VA_ARGS__)
#define TH_TENSOR_APPLY2(X, A, Y, B, ...) \
    TH_LOOP(th_count(A), th_count(B), th_total, TH_AT(X, A, -1) TH_AT(Y, B, -1) __VA_ARGS__)
#define TH_TENSOR_APPLY3(X, A, Y, B, Z, C, ...) \
    TH_LOOP(th_count(A), th_count(B), th_count(C), TH_AT(X, A, -1) TH_AT(Y, B, -1) TH_AT(Z, C, -1) __VA_ARGS__)
#define TH_TENSOR_DIM_APPLY(X, A, D, ...) TH_LOOP(TH_LINES(A, D), th_total, th_total, TH_LINE(X, A, D) __VA_ARGS__)
#define TH_TENSOR_DIM_APPLY2(X, A, Y, B, D, ...) \
    TH_LOOP(TH_LINES(A, D), TH_LINES(B, D), th_total, TH_LINE(X, A, D) TH_LINE(Y, B, D) __VA_ARGS__)
#define TH_TENSOR_DIM_APPLY3(X, A, Y, B, Z, C, D, ...) \
    TH_LOOP(TH_LINES(A, D), TH_LINES(B, D), TH_LINES(C, D), TH_LINE(X, A, D) TH_LINE(Y, B, D) TH_LINE(Z, C, D) __VA_ARGS__)
#define THTensor_fastGet1d(t, a) ((t)->storage->data[th_index(t, 1, a, 0, 0, 0)])
#define THTensor_fastGet2d(t, a, b) ((t)->storage->data[th_index(t, 2, a, b, 0, 0)])
#define THTensor_fastGet3d(t, a, b, c) ((t)->storage->data[th_index(t, 3, a, b, c, 0)])
#define THTensor_fastGet4d(t, a, b, c, d) ((t)->storage->data[th_index(t, 4, a, b, c, d)])
#define THTensor_fastSet1d(t, a, value) (THTensor_fastGet1d(t, a) = (value))
#define THTensor_fastSet2d(t, a, b, value) (THTensor_fastGet2d(t, a, b) = (value))
#define THTensor_fastSet3d(t, a, b, c, value) (THTensor_fastGet3d(t, a, b, c) = (value))
#define THTensor_fastSet4d(t, a, b, c, d, value) (THTensor_fastGet4d(t, a, b, c, d) = (value))

/* Random numbers come from torch's own generator. */
static inline THGenerator *THGenerator_new(void) { return NULL; }
static inline void THGenerator_free(THGenerator *generator) {}

#include "th_cpu_types.h"

static inline THDescBuff THLongStorage_sizeDesc(const THLongStorage *size) { return th_describe(size->size, size->data); }

#endif
