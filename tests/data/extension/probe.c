#include <TH/TH.h>
#include <THC/THC.h>
#include "probe.h"

extern THCState *state;

int rank(THFloatTensor *t) { return t->nDimension; }
int is_absent(THFloatTensor *t) { return t == NULL; }
int undeclared(int n) { return twice(n) + TABLE[1][0]; }
int twice(int n) { return 2 * n; }
int on_gpu(THCudaTensor *t) { return THCudaTensor_nDimension(state, t); }
THFloatTensor *row_of(THFloatTensor *t, int row) { return THFloatTensor_newSelect(t, 0, row); }

weight_t weighted(Matrix *t, weight_t weight, unsigned char times, enum mode how)
{
    return THFloatTensor_sumall(t) * weight * times + how;
}

void count_up(THFloatTensor *t)
{
    for (long n = 0; n < THFloatTensor_nElement(t); n++) THFloatTensor_data(t)[n] += n;
}

/* The view is older than the memory that it writes to. */
void grow(THFloatTensor *t, long rows, long columns)
{
    THFloatTensor *view = THFloatTensor_newWithTensor(t);
    THFloatTensor_resize2d(t, rows, columns);
    THFloatTensor_fill(t, 1);
    THFloatTensor_fill(view, 2);
    THFloatTensor_free(view);
}

void refuse(THFloatTensor *t, int how)
{
    THArgCheck(how != 0, 2, "how is %d", how);
    if (how == 1) THError("no %s", "luck");
    if (how == 2) THFloatTensor_get1d(t, 99);
    if (how == 3) THFloatTensor_addmm(t, 1, t, 1, t, t);
}

THLongTensor *true_places(THByteTensor *mask)
{
    THLongTensor *places = THLongTensor_new();
    THByteTensor_nonzero(places, mask);
    THLongTensor_squeeze(places, NULL);
    return places;
}

void views(THFloatTensor *out, THFloatTensor *t)
{
    THFloatTensor *view = THFloatTensor_newNarrow(t, 1, 1, 3);
    THLongStorage *size = THLongStorage_newWithSize4(2, 2, ROWS, 2);
    THFloatTensor_transpose(view, NULL, 0, 1);
    THFloatTensor_unfold(view, NULL, 0, 2, 1);
    THFloatTensor_unsqueeze1d(view, NULL, 0);
    THFloatTensor_expand(view, view, size);
    THFloatTensor_resize(out, size, NULL);
    THFloatTensor_copy(out, view);
    THLongStorage_free(size);
    THFloatTensor_free(view);
}

void arithmetic(THDoubleTensor *out, THDoubleTensor *a, THDoubleTensor *b)
{
    THDoubleTensor_cadd(out, a, 2, b);
    THDoubleTensor_cmul(out, out, b);
    THDoubleTensor_csub(out, out, 3, a);
    THDoubleTensor_abs(out, out);
    THDoubleTensor_sqrt(out, out);
    THDoubleTensor_cdiv(out, out, b);
    THDoubleTensor_mul(out, out, 5);
    THDoubleTensor_sub(out, out, 1);
    THDoubleTensor_div(out, out, THDoubleTensor_dot(a, b));
    THDoubleTensor_add(out, out, THDoubleTensor_sumall(a));
}

void integers(THIntTensor *out, THFloatTensor *t)
{
    THFloatTensor *rounded = THFloatTensor_new();
    THFloatTensor_round(rounded, t);
    THIntTensor_resizeNd(out, t->nDimension, t->size, NULL);
    THIntTensor_copyFloat(out, rounded);
    THIntTensor_div(out, out, 2);
    THFloatTensor_free(rounded);
}

/* c = a b' and y = a x, for matrices that are stored by rows. */
void product(THFloatTensor *c, THFloatTensor *a, THFloatTensor *b, THFloatTensor *y, THFloatTensor *x)
{
    long m = a->size[0], k = a->size[1], n = b->size[0];
    float *from = THFloatTensor_data(a);
    THFloatBlas_gemm('t', 'n', n, m, k, 1, THFloatTensor_data(b), k, from, k, 0, THFloatTensor_data(c), n);
    THFloatBlas_gemv('t', k, m, 1, from, k, THFloatTensor_data(x), 1, 0, THFloatTensor_data(y), 1);
}

void best(THFloatTensor *values, THLongTensor *places, THFloatTensor *t) { THFloatTensor_max(values, places, t, 0, 0); }

void running(THFloatTensor *out, THFloatTensor *t)
{
    THFloatTensor_resizeAs(out, t);
    TH_TENSOR_DIM_APPLY2(float, out, float, t, 0,
        float sum = 0;
        for (long n = 0; n < t_size; n++) out_data[n * out_stride] = sum += t_data[n * t_stride];);
    TH_TENSOR_APPLY2(float, out, float, t, *out_data -= *t_data;);
}

float remember(THFloatTensor *t)
{
    static THFloatTensor *kept;
    float sum = kept ? THFloatTensor_sumall(kept) : 0;
    THFloatTensor_free(kept);
    THFloatTensor_retain(kept = t);
    return sum;
}

void add_along(THFloatTensor *from, THFloatTensor *to) { TH_TENSOR_APPLY2(float, from, float, to, *to_data += *from_data;); }
void flip(THFloatTensor *t) { THFloatTensor_transpose(t, NULL, 0, 1); }
float stepped(THFloatTensor *t, int step) { return THFloatTensor_data(t)[step]; }
unsigned long long doubled(unsigned long long n) { return 2 * n; }

float corner_of_inverse(THFloatTensor *t)
{
    THFloatTensor *inverse = THFloatTensor_new();
    THFloatTensor_getri(inverse, t);
    float second = THFloatTensor_data(inverse)[1];
    THFloatTensor_free(inverse);
    return second;
}
