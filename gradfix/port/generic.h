/* Storages, views and elements, for one element type on one device. Arithmetic is in the table of operations.
 *
 * The includer defines TH_T and TH_S (the tensor and storage types), TH_REAL, TH_TYPE and TH_CUDA.
 */
#define T_(name) TH_CONCAT_3(TH_T, _, name)
#define S_(name) TH_CONCAT_3(TH_S, _, name)
#if TH_CUDA
#define TH_DEF(result, name, ...) static inline result name(THCState *state, ##__VA_ARGS__)
#define TH_CALL(name, ...) name(state, ##__VA_ARGS__)
#else
#define TH_DEF(result, name, ...) static inline result name(__VA_ARGS__)
#define TH_CALL(name, ...) name(__VA_ARGS__)
#endif
#define TH_NEW th_new(TH_TYPE, TH_CUDA)
#define TH_LIST(...) const int64_t list[] = {__VA_ARGS__}
#define TH_ITEMS(sizes) (sizes) ? (int)(sizes)->size : 0, (sizes) ? (sizes)->data : NULL

TH_DEF(TH_S *, S_(newWithSize), ptrdiff_t size) { return (TH_S *)th_new_storage(TH_TYPE, TH_CUDA, size); }
TH_DEF(TH_S *, S_(new)) { return TH_CALL(S_(newWithSize), 0); }
TH_DEF(TH_S *, S_(newWithData), TH_REAL *data, ptrdiff_t size) { return (TH_S *)th_borrow(TH_TYPE, TH_CUDA, data, size); }
TH_DEF(void, S_(retain), TH_S *s) { if (s) __sync_add_and_fetch(&s->refcount, 1); }
TH_DEF(void, S_(free), TH_S *s) { th_free_storage(s); }
TH_DEF(void, S_(resize), TH_S *s, ptrdiff_t size) { th_resize_storage(s, size); }
TH_DEF(TH_REAL *, S_(data), const TH_S *s) { return s->data; }
TH_DEF(ptrdiff_t, S_(size), const TH_S *s) { return s->size; }
TH_DEF(size_t, S_(elementSize)) { return sizeof(TH_REAL); }
TH_DEF(TH_REAL, S_(get), const TH_S *s, ptrdiff_t n)
{
    THAssertMsg(n >= 0 && n < s->size, "index %td is out of range for the storage", n);
#if TH_CUDA
    th_slot slots[] = {{0}, {0, 0, s->data + n}};
    th_run("peek", TH_TYPE, 1, slots);
    return TH_TYPE >= th_Float ? (TH_REAL)slots[0].number : (TH_REAL)slots[0].whole;
#else
    return s->data[n];
#endif
}
TH_DEF(void, S_(set), TH_S *s, ptrdiff_t n, TH_REAL value)
{
    THAssertMsg(n >= 0 && n < s->size, "index %td is out of range for the storage", n);
#if TH_CUDA
    th_slot slots[] = {{0}, {0, 0, s->data + n}, {(int64_t)value, (double)value}};
    th_run("poke", TH_TYPE, 1, slots);
#else
    s->data[n] = value;
#endif
}
#define TH_FILLED(count, ...) { \
    const TH_REAL items[] = {__VA_ARGS__}; TH_S *s = TH_CALL(S_(newWithSize), count); int n; \
    for (n = 0; n < count; n++) TH_CALL(S_(set), s, n, items[n]); \
    return s; }
TH_DEF(TH_S *, S_(newWithSize1), TH_REAL a) TH_FILLED(1, a)
TH_DEF(TH_S *, S_(newWithSize2), TH_REAL a, TH_REAL b) TH_FILLED(2, a, b)
TH_DEF(TH_S *, S_(newWithSize3), TH_REAL a, TH_REAL b, TH_REAL c) TH_FILLED(3, a, b, c)
TH_DEF(TH_S *, S_(newWithSize4), TH_REAL a, TH_REAL b, TH_REAL c, TH_REAL d) TH_FILLED(4, a, b, c, d)

/* Queries */
TH_DEF(TH_REAL *, T_(data), const TH_T *t) { return t->storage ? t->storage->data + t->storageOffset : NULL; }
TH_DEF(TH_S *, T_(storage), const TH_T *t) { return t->storage; }
TH_DEF(ptrdiff_t, T_(storageOffset), const TH_T *t) { return t->storageOffset; }
TH_DEF(int, T_(nDimension), const TH_T *t) { return t->nDimension; }
TH_DEF(int, T_(_nDimension), const TH_T *t) { return t->nDimension; }
TH_DEF(int64_t, T_(size), const TH_T *t, int d) { return t->size[th_dimension(t, d)]; }
TH_DEF(int64_t, T_(stride), const TH_T *t, int d) { return t->stride[th_dimension(t, d)]; }
TH_DEF(ptrdiff_t, T_(nElement), const TH_T *t) { return th_count(t); }
TH_DEF(ptrdiff_t, T_(numel), const TH_T *t) { return th_count(t); }
TH_DEF(int, T_(isContiguous), const TH_T *t) { return th_is_contiguous(t); }
TH_DEF(THLongStorage *, T_(newSizeOf), const TH_T *t) { return (THLongStorage *)th_sizes(t->nDimension, t->size); }
TH_DEF(THLongStorage *, T_(newStrideOf), const TH_T *t) { return (THLongStorage *)th_sizes(t->nDimension, t->stride); }
TH_DEF(THDescBuff, T_(sizeDesc), const TH_T *t) { return th_describe(t->nDimension, t->size); }
TH_DEF(int, T_(isSize), const TH_T *t, const THLongStorage *size)
{ return t->nDimension == size->size && !memcmp(t->size, size->data, t->nDimension * sizeof(int64_t)); }
TH_DEF(int, T_(isSameSizeAs), const TH_T *t, const TH_T *u)
{ return t->nDimension == u->nDimension && !memcmp(t->size, u->size, t->nDimension * sizeof(int64_t)); }
TH_DEF(int, T_(isSetTo), const TH_T *t, const TH_T *u)
{
    return t->storage && t->storage == u->storage && t->storageOffset == u->storageOffset
        && TH_CALL(T_(isSameSizeAs), t, u) && !memcmp(t->stride, u->stride, t->nDimension * sizeof(int64_t));
}

/* Elements */
#define TH_GET(...) { ptrdiff_t n = th_index(t, __VA_ARGS__); return TH_CALL(S_(get), t->storage, n); }
#define TH_PUT(...) { ptrdiff_t n = th_index(t, __VA_ARGS__); TH_CALL(S_(set), t->storage, n, value); }
TH_DEF(TH_REAL, T_(get1d), const TH_T *t, int64_t a) TH_GET(1, a, 0, 0, 0)
TH_DEF(TH_REAL, T_(get2d), const TH_T *t, int64_t a, int64_t b) TH_GET(2, a, b, 0, 0)
TH_DEF(TH_REAL, T_(get3d), const TH_T *t, int64_t a, int64_t b, int64_t c) TH_GET(3, a, b, c, 0)
TH_DEF(TH_REAL, T_(get4d), const TH_T *t, int64_t a, int64_t b, int64_t c, int64_t d) TH_GET(4, a, b, c, d)
TH_DEF(void, T_(set1d), TH_T *t, int64_t a, TH_REAL value) TH_PUT(1, a, 0, 0, 0)
TH_DEF(void, T_(set2d), TH_T *t, int64_t a, int64_t b, TH_REAL value) TH_PUT(2, a, b, 0, 0)
TH_DEF(void, T_(set3d), TH_T *t, int64_t a, int64_t b, int64_t c, TH_REAL value) TH_PUT(3, a, b, c, 0)
TH_DEF(void, T_(set4d), TH_T *t, int64_t a, int64_t b, int64_t c, int64_t d, TH_REAL value) TH_PUT(4, a, b, c, d)

/* Sizes */
#define TH_RESIZE(count, ...) { TH_LIST(__VA_ARGS__); th_resize(t, count, list, NULL); }
TH_DEF(void, T_(resize1d), TH_T *t, int64_t a) TH_RESIZE(1, a)
TH_DEF(void, T_(resize2d), TH_T *t, int64_t a, int64_t b) TH_RESIZE(2, a, b)
TH_DEF(void, T_(resize3d), TH_T *t, int64_t a, int64_t b, int64_t c) TH_RESIZE(3, a, b, c)
TH_DEF(void, T_(resize4d), TH_T *t, int64_t a, int64_t b, int64_t c, int64_t d) TH_RESIZE(4, a, b, c, d)
TH_DEF(void, T_(resize5d), TH_T *t, int64_t a, int64_t b, int64_t c, int64_t d, int64_t e) TH_RESIZE(5, a, b, c, d, e)
TH_DEF(void, T_(resizeNd), TH_T *t, int count, const int64_t *size, const int64_t *stride) { th_resize(t, count, size, stride); }
TH_DEF(void, T_(resizeAs), TH_T *t, const TH_T *u) { th_resize(t, u->nDimension, u->size, NULL); }
TH_DEF(void, T_(resize), TH_T *t, THLongStorage *size, THLongStorage *stride)
{ th_resize(t, TH_ITEMS(size), stride ? stride->data : NULL); }

/* Making and freeing */
#define TH_SIZED(count, ...) { TH_LIST(__VA_ARGS__); return (TH_T *)th_resize(TH_NEW, count, list, NULL); }
TH_DEF(TH_T *, T_(new)) { return (TH_T *)TH_NEW; }
TH_DEF(TH_T *, T_(newWithSize1d), int64_t a) TH_SIZED(1, a)
TH_DEF(TH_T *, T_(newWithSize2d), int64_t a, int64_t b) TH_SIZED(2, a, b)
TH_DEF(TH_T *, T_(newWithSize3d), int64_t a, int64_t b, int64_t c) TH_SIZED(3, a, b, c)
TH_DEF(TH_T *, T_(newWithSize4d), int64_t a, int64_t b, int64_t c, int64_t d) TH_SIZED(4, a, b, c, d)
TH_DEF(TH_T *, T_(newWithSize), THLongStorage *size, THLongStorage *stride)
{ return (TH_T *)th_resize(TH_NEW, TH_ITEMS(size), stride ? stride->data : NULL); }
TH_DEF(void, T_(retain), TH_T *t) { __sync_add_and_fetch(&t->refcount, 1); }
TH_DEF(void, T_(free), TH_T *t) { th_free(t); }
TH_DEF(void, T_(copy), TH_T *t, const TH_T *u) { th_copy(t, u); }
TH_DEF(void, T_(freeCopyTo), TH_T *t, TH_T *u) { if (t != u) th_copy(u, t); th_free(t); }
TH_DEF(TH_T *, T_(newClone), const TH_T *t)
{ return (TH_T *)th_copy(th_resize(th_new(t->type, t->is_cuda), t->nDimension, t->size, NULL), t); }
TH_DEF(TH_T *, T_(newContiguous), TH_T *t)
{ return th_is_contiguous(t) ? (TH_CALL(T_(retain), t), t) : TH_CALL(T_(newClone), t); }

/* Views of a storage */
#define TH_PLACED(setter, maker, count, parameters, sizes, strides) \
    TH_DEF(void, setter, TH_T *t, TH_S *s, ptrdiff_t offset, TH_OPEN parameters) \
    { const int64_t size[] = {TH_OPEN sizes}, stride[] = {TH_OPEN strides}; th_place(t, s, offset, count, size, stride); } \
    TH_DEF(TH_T *, maker, TH_S *s, ptrdiff_t offset, TH_OPEN parameters) \
    { const int64_t size[] = {TH_OPEN sizes}, stride[] = {TH_OPEN strides}; return (TH_T *)th_place(TH_NEW, s, offset, count, size, stride); }
#define TH_OPEN(...) __VA_ARGS__
#define TH_AXIS(n) int64_t size##n, int64_t stride##n
TH_PLACED(T_(setStorage1d), T_(newWithStorage1d), 1, (TH_AXIS(0)), (size0), (stride0))
TH_PLACED(T_(setStorage2d), T_(newWithStorage2d), 2, (TH_AXIS(0), TH_AXIS(1)), (size0, size1), (stride0, stride1))
TH_PLACED(T_(setStorage3d), T_(newWithStorage3d), 3, (TH_AXIS(0), TH_AXIS(1), TH_AXIS(2)),
          (size0, size1, size2), (stride0, stride1, stride2))
TH_PLACED(T_(setStorage4d), T_(newWithStorage4d), 4, (TH_AXIS(0), TH_AXIS(1), TH_AXIS(2), TH_AXIS(3)),
          (size0, size1, size2, size3), (stride0, stride1, stride2, stride3))
TH_DEF(void, T_(setStorageNd), TH_T *t, TH_S *s, ptrdiff_t offset, int count, const int64_t *size, const int64_t *stride)
{ th_place(t, s, offset, count, size, stride); }
TH_DEF(void, T_(setStorage), TH_T *t, TH_S *s, ptrdiff_t offset, THLongStorage *size, THLongStorage *stride)
{ th_place(t, s, offset, TH_ITEMS(size), stride ? stride->data : NULL); }
TH_DEF(TH_T *, T_(newWithStorage), TH_S *s, ptrdiff_t offset, THLongStorage *size, THLongStorage *stride)
{ return (TH_T *)th_place(TH_NEW, s, offset, TH_ITEMS(size), stride ? stride->data : NULL); }

/* Views of a tensor. A source that is NULL means the tensor itself. */
TH_DEF(void, T_(set), TH_T *t, TH_T *u) { th_set(t, u); }
TH_DEF(void, T_(narrow), TH_T *t, TH_T *u, int d, int64_t first, int64_t size) { th_narrow(th_set(t, u), d, first, size); }
TH_DEF(void, T_(select), TH_T *t, TH_T *u, int d, int64_t index) { th_select(th_set(t, u), d, index); }
TH_DEF(void, T_(transpose), TH_T *t, TH_T *u, int d, int e) { th_transpose(th_set(t, u), d, e); }
TH_DEF(void, T_(unfold), TH_T *t, TH_T *u, int d, int64_t size, int64_t step) { th_unfold(th_set(t, u), d, size, step); }
TH_DEF(void, T_(squeeze), TH_T *t, TH_T *u) { int d; for (th_set(t, u), d = t->nDimension - 1; d >= 0; d--) th_squeeze(t, d); }
TH_DEF(void, T_(squeeze1d), TH_T *t, TH_T *u, int d) { th_squeeze(th_set(t, u), d); }
TH_DEF(void, T_(unsqueeze1d), TH_T *t, TH_T *u, int d) { th_unsqueeze(th_set(t, u), d); }
TH_DEF(void, T_(expand), TH_T *t, TH_T *u, THLongStorage *size) { th_expand(th_set(t, u), TH_ITEMS(size)); }
TH_DEF(TH_T *, T_(newWithTensor), TH_T *u) { return (TH_T *)th_set(TH_NEW, u); }
TH_DEF(TH_T *, T_(newNarrow), TH_T *u, int d, int64_t first, int64_t size) { return (TH_T *)th_narrow(th_set(TH_NEW, u), d, first, size); }
TH_DEF(TH_T *, T_(newSelect), TH_T *u, int d, int64_t index) { return (TH_T *)th_select(th_set(TH_NEW, u), d, index); }
TH_DEF(TH_T *, T_(newTranspose), TH_T *u, int d, int e) { return (TH_T *)th_transpose(th_set(TH_NEW, u), d, e); }
TH_DEF(TH_T *, T_(newUnfold), TH_T *u, int d, int64_t size, int64_t step) { return (TH_T *)th_unfold(th_set(TH_NEW, u), d, size, step); }
TH_DEF(TH_T *, T_(newExpand), TH_T *u, THLongStorage *size) { return (TH_T *)th_expand(th_set(TH_NEW, u), TH_ITEMS(size)); }
TH_DEF(TH_T *, T_(newView), TH_T *u, THLongStorage *size) { return (TH_T *)th_view(th_set(TH_NEW, u), TH_ITEMS(size)); }

/* A storage is filled and copied as a vector. */
TH_DEF(void, T_(fill), TH_T *, TH_REAL);
#define TH_WHOLE(s) TH_CALL(T_(newWithStorage1d), s, 0, s->size, 1)
TH_DEF(void, S_(fill), TH_S *s, TH_REAL value) { TH_T *t = TH_WHOLE(s); TH_CALL(T_(fill), t, value); th_free(t); }
TH_DEF(void, S_(copy), TH_S *s, TH_S *from) { TH_T *t = TH_WHOLE(s), *u = TH_WHOLE(from); th_copy(t, u); th_free(t); th_free(u); }

#if TH_CUDA
TH_DEF(int, T_(getDevice), const TH_T *t) { return t->storage ? t->storage->device : -1; }
/* Each call from Python has checked that already. */
TH_DEF(int, T_(checkGPU), unsigned count, ...) { return 1; }
#else
TH_DEF(void, S_(rawCopy), TH_S *s, TH_REAL *from) { memmove(s->data, from, s->size * sizeof(TH_REAL)); }
#define B_(name) TH_CONCAT_4(TH, TH_NAME, Blas_, name)
#define V_(name) TH_CONCAT_4(TH, TH_NAME, Vector_, name)
#define TH_EACH(...) { int64_t i; for (i = 0; i < n; i++) { __VA_ARGS__; } }
TH_DEF(void, B_(swap), int64_t n, TH_REAL *x, int64_t dx, TH_REAL *y, int64_t dy) TH_EACH(TH_REAL z = x[i * dx]; x[i * dx] = y[i * dy]; y[i * dy] = z)
TH_DEF(void, B_(scal), int64_t n, TH_REAL a, TH_REAL *x, int64_t dx) TH_EACH(x[i * dx] = a ? a * x[i * dx] : 0)
TH_DEF(void, B_(copy), int64_t n, TH_REAL *x, int64_t dx, TH_REAL *y, int64_t dy) TH_EACH(y[i * dy] = x[i * dx])
TH_DEF(void, B_(axpy), int64_t n, TH_REAL a, TH_REAL *x, int64_t dx, TH_REAL *y, int64_t dy) TH_EACH(y[i * dy] += a * x[i * dx])
TH_DEF(TH_REAL, B_(dot), int64_t n, TH_REAL *x, int64_t dx, TH_REAL *y, int64_t dy) { TH_REAL sum = 0; TH_EACH(sum += x[i * dx] * y[i * dy]) return sum; }
TH_DEF(void, V_(fill), TH_REAL *x, TH_REAL a, ptrdiff_t n) TH_EACH(x[i] = a)
TH_DEF(void, V_(copy), TH_REAL *y, const TH_REAL *x, ptrdiff_t n) TH_EACH(y[i] = x[i])
TH_DEF(void, V_(adds), TH_REAL *y, const TH_REAL *x, TH_REAL a, ptrdiff_t n) TH_EACH(y[i] = x[i] + a)
TH_DEF(void, V_(muls), TH_REAL *y, const TH_REAL *x, TH_REAL a, ptrdiff_t n) TH_EACH(y[i] = x[i] * a)
TH_DEF(void, V_(divs), TH_REAL *y, const TH_REAL *x, TH_REAL a, ptrdiff_t n) TH_EACH(y[i] = x[i] / a)
TH_DEF(void, V_(cadd), TH_REAL *z, const TH_REAL *x, const TH_REAL *y, TH_REAL a, ptrdiff_t n) TH_EACH(z[i] = x[i] + a * y[i])
TH_DEF(void, V_(cmul), TH_REAL *z, const TH_REAL *x, const TH_REAL *y, ptrdiff_t n) TH_EACH(z[i] = x[i] * y[i])
TH_DEF(void, V_(cdiv), TH_REAL *z, const TH_REAL *x, const TH_REAL *y, ptrdiff_t n) TH_EACH(z[i] = x[i] / y[i])
#undef B_
#undef V_
#endif

#undef T_
#undef S_
#undef TH_DEF
#undef TH_CALL
