/* Errors, memory and views, for every element type. Arithmetic goes to torch, unless it is too small to be worth it. */
#include <setjmp.h>

#include "th.h"

/* Up to this many elements, a loop here is quicker than a call into Python. */
#define SMALL 512

static const int WIDTH[] = {1, 1, 2, 4, 8, 4, 8, 2};
static __thread jmp_buf *way_out;
static __thread char message[2048];
int (*th_python)(const char *operation, int type, int is_cuda, th_slot *slots);
__attribute__((weak)) THCState *state;

/* Runs one of the extension's functions, and gives the message of its error, if any. */
const char *th_enter(void (*entry)(th_slot *), th_slot *slots)
{
    jmp_buf here, *outer = way_out;
    if (setjmp(here)) {
        way_out = outer;
        return message;
    }
    way_out = &here;
    entry(slots);
    way_out = outer;
    return NULL;
}

void th_fail(const char *file, int line, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (strstr(file, "th_port")) snprintf(message, sizeof message, "%s", text);
    else snprintf(message, sizeof message, "%s at %s:%d", text, file, line);
    if (way_out) longjmp(*way_out, 1);
    /* A thread that the extension started has no caller to raise in. */
    fprintf(stderr, "%s\n", message);
    abort();
}

void th_check(int holds, const char *file, int line, int number, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    if (holds) return;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    th_fail(file, line, "invalid argument %d: %s", number, text);
}

THDescBuff th_describe(int count, const int64_t *size)
{
    THDescBuff text = {"["};
    for (int d = 0; d < count && strlen(text.str) < 38; d++)
        sprintf(text.str + strlen(text.str), d ? " x %ld" : "%ld", (long)size[d]);
    strcat(text.str, "]");
    return text;
}

/* Storages. Python calls the next two as well, so they must not raise. */

th_storage *th_blank_storage(int type)
{
    th_storage *s = calloc(1, sizeof *s);
    s->refcount = 1, s->type = type, s->device = -1;
    return s;
}

int th_reallocate(th_storage *s, ptrdiff_t size)
{
    char *data = s->owner ? NULL : realloc(s->data, size * WIDTH[s->type] + 1);
    if (data) s->data = data, s->size = size;
    return data != NULL;
}

void th_resize_storage(void *storage, ptrdiff_t size)
{
    th_storage *s = storage;
    th_slot slots[] = {{0}, {.pointer = s}, {size}};
    THAssertMsg(s->owner >= 0, "a storage that was made from a pointer cannot be resized");
    if (s->owner) th_run("grow", s->type, s->device >= 0, slots);
    else THAssertMsg(th_reallocate(s, size), "not enough memory for %td elements", size);
}

void *th_new_storage(int type, int is_cuda, ptrdiff_t size)
{
    th_storage *s = th_blank_storage(type);
    th_slot slots[] = {{0}, {.pointer = s}};
    if (is_cuda) th_run("allocate", type, 1, slots);
    if (size > 0) th_resize_storage(s, size);
    return s;
}

void *th_borrow(int type, int is_cuda, void *data, ptrdiff_t size)
{
    th_storage *s = th_blank_storage(type);
    s->data = data, s->size = size, s->owner = -1, s->device = is_cuda ? 0 : -1;
    return s;
}

void th_free_storage(void *storage)
{
    th_storage *s = storage;
    if (!s || __sync_sub_and_fetch(&s->refcount, 1)) return;
    th_slot slots[] = {{0}, {s->owner}};
    if (s->owner > 0) th_python("release", s->type, 0, slots);
    if (!s->owner) free(s->data);
    free(s);
}

void *th_sizes(int count, const int64_t *size)
{
    th_storage *s = th_new_storage(th_Long, 0, count);
    if (count) memcpy(s->data, size, count * sizeof *size);
    return s;
}

/* Tensors. Each function gives back the one that it changed. */

void *th_new(int type, int is_cuda)
{
    th_tensor *t = calloc(1, sizeof *t);
    t->refcount = 1, t->type = type, t->is_cuda = is_cuda;
    return t;
}

void th_free(void *tensor)
{
    th_tensor *t = tensor;
    if (!t || __sync_sub_and_fetch(&t->refcount, 1)) return;
    th_free_storage(t->storage);
    free(t);
}

int th_is_contiguous(const void *tensor)
{
    const th_tensor *t = tensor;
    int64_t step = 1;
    for (int d = t->nDimension - 1; d >= 0; step *= t->size[d--])
        if (t->size[d] != 1 && t->stride[d] != step) return 0;
    return 1;
}

/* As in TH, the sizes end at the first that is not positive, and a tensor that has them already keeps its strides. */
void *th_resize(void *tensor, int most, const int64_t *size, const int64_t *stride)
{
    th_tensor *t = tensor;
    int count = 0, is_same = 1;
    for (; count < most && size[count] > 0; count++) {
        THAssertMsg(count < TH_MOST_DIMENSIONS, "more than %d dimensions", TH_MOST_DIMENSIONS);
        is_same &= size[count] == t->size[count] && (!stride || stride[count] < 0 || stride[count] == t->stride[count]);
    }
    if (is_same && count == t->nDimension) return t;
    ptrdiff_t needed = t->storageOffset + 1;
    for (int d = count - 1; d >= 0; d--) {
        t->size[d] = size[d];
        t->stride[d] = stride && stride[d] >= 0 ? stride[d] : d == count - 1 ? 1 : t->size[d + 1] * t->stride[d + 1];
        needed += (t->size[d] - 1) * t->stride[d];
    }
    t->nDimension = count;
    if (!count) return memset(t->size, 0, sizeof t->size), t;
    if (!t->storage) t->storage = th_new_storage(t->type, t->is_cuda, 0);
    if (needed > t->storage->size) th_resize_storage(t->storage, needed);
    return t;
}

void *th_place(void *tensor, void *storage, ptrdiff_t offset, int count, const int64_t *size, const int64_t *stride)
{
    th_tensor *t = tensor;
    th_storage *s = storage;
    THAssertMsg(offset >= 0, "invalid storage offset %td", offset);
    if (s) __sync_add_and_fetch(&s->refcount, 1), t->type = s->type;
    th_free_storage(t->storage);
    t->storage = s, t->storageOffset = offset, t->nDimension = -1;
    return th_resize(t, count, size, stride);
}

void *th_set(void *tensor, const void *source)
{
    const th_tensor *u = source;
    return !u || u == tensor ? tensor : th_place(tensor, u->storage, u->storageOffset, u->nDimension, u->size, u->stride);
}

static th_tensor *having(th_tensor *t, int d)
{
    THAssertMsg(d >= 0 && d < t->nDimension, "dimension %d is out of range for a tensor with %d dimensions", d, t->nDimension);
    return t;
}

static th_tensor *without(th_tensor *t, int d)
{
    for (t->nDimension--; d < t->nDimension; d++) t->size[d] = t->size[d + 1], t->stride[d] = t->stride[d + 1];
    return t;
}

static th_tensor *with(th_tensor *t, int d, int64_t size, int64_t stride)
{
    THAssertMsg(t->nDimension < TH_MOST_DIMENSIONS, "more than %d dimensions", TH_MOST_DIMENSIONS);
    for (int e = t->nDimension++; e > d; e--) t->size[e] = t->size[e - 1], t->stride[e] = t->stride[e - 1];
    t->size[d] = size, t->stride[d] = stride;
    return t;
}

void *th_narrow(void *tensor, int d, int64_t first, int64_t size)
{
    th_tensor *t = having(tensor, d);
    THAssertMsg(first >= 0 && size > 0 && first + size <= t->size[d],
                "%ld elements from %ld are out of range in dimension %d", (long)size, (long)first, d);
    t->storageOffset += first * t->stride[d], t->size[d] = size;
    return t;
}

void *th_select(void *tensor, int d, int64_t index)
{
    THAssertMsg(((th_tensor *)tensor)->nDimension > 1, "cannot select on a vector");
    return without(th_narrow(tensor, d, index, 1), d);
}

void *th_transpose(void *tensor, int d, int e)
{
    th_tensor *t = having(having(tensor, d), e), old = *t;
    t->size[d] = old.size[e], t->stride[d] = old.stride[e], t->size[e] = old.size[d], t->stride[e] = old.stride[d];
    return t;
}

void *th_unfold(void *tensor, int d, int64_t size, int64_t step)
{
    th_tensor *t = having(tensor, d);
    THAssertMsg(size > 0 && size <= t->size[d] && step > 0, "invalid size or step to unfold by");
    with(t, t->nDimension, size, t->stride[d]);
    t->size[d] = (t->size[d] - size) / step + 1, t->stride[d] *= step;
    return t;
}

void *th_squeeze(void *tensor, int d)
{
    th_tensor *t = having(tensor, d);
    return t->size[d] == 1 && t->nDimension > 1 ? without(t, d) : t;
}

void *th_unsqueeze(void *tensor, int d)
{
    th_tensor *t = having(tensor, d > 0 ? d - 1 : d);
    return with(t, d, 1, d < t->nDimension ? t->size[d] * t->stride[d] : 1);
}

void *th_expand(void *tensor, int count, const int64_t *size)
{
    th_tensor *t = having(tensor, 0);
    THAssertMsg(count >= t->nDimension, "cannot expand to fewer dimensions");
    while (t->nDimension < count) with(t, 0, 1, 0);
    for (int d = 0; d < count; d++) {
        if (size[d] == -1 || size[d] == t->size[d]) continue;
        THAssertMsg(t->size[d] == 1, "cannot expand %ld to %ld in dimension %d", (long)t->size[d], (long)size[d], d);
        t->size[d] = size[d], t->stride[d] = 0;
    }
    return t;
}

void *th_view(void *tensor, int count, const int64_t *size)
{
    int64_t full[TH_MOST_DIMENSIONS], known = 1, total = th_count(tensor);
    THAssertMsg(th_is_contiguous(tensor) && count <= TH_MOST_DIMENSIONS, "input is not contiguous");
    for (int d = 0; d < count; d++) known *= size[d] == -1 ? 1 : size[d];
    for (int d = 0; d < count; d++) full[d] = size[d] == -1 && known ? total / known : size[d];
    THAssertMsg(th_count(th_resize(tensor, count, full, NULL)) == total, "the size is invalid for %ld elements", (long)total);
    return tensor;
}

/* Small work on the CPU */

static char *element(const th_tensor *t, ptrdiff_t n) { return t->storage->data + th_offset(t, n, -1) * WIDTH[t->type]; }
static double get(const th_tensor *t, ptrdiff_t n) { return t->type == th_Float ? *(float *)element(t, n) : *(double *)element(t, n); }
static int is_small(const th_tensor *t) { return t && !t->is_cuda && th_count(t) <= SMALL; }

static void put(th_tensor *t, ptrdiff_t n, double value)
{
    if (t->type == th_Float) *(float *)element(t, n) = value;
    else *(double *)element(t, n) = value;
}

void *th_copy(void *tensor, const void *source)
{
    th_tensor *t = tensor;
    const th_tensor *u = source;
    th_slot slots[] = {{0}, {.pointer = t}, {.pointer = (void *)u}};
    THAssertMsg(th_count(t) == th_count(u), "inconsistent tensor size: cannot copy %s to %s",
                th_describe(u->nDimension, u->size).str, th_describe(t->nDimension, t->size).str);
    if (!is_small(t) || !is_small(u) || t->type != u->type) th_run("assign", t->type, t->is_cuda, slots);
    else for (ptrdiff_t n = 0, count = th_count(t); n < count; n++) memmove(element(t, n), element(u, n), WIDTH[t->type]);
    return t;
}

#define IS(name) (!strcmp(operation, name))
#define EACH(t) for (ptrdiff_t n = 0, count = th_count(t); n < count; n++)
#define FITS(u) (is_small(u) && u->type == type && th_count(u) == th_count(t))
#define MAP(name, other, value) if (IS(name) && FITS(t) && FITS(other)) { \
    th_resize(r, t->nDimension, t->size, NULL); \
    EACH(t) put(r, n, value); \
    return 1; }

/* The same results as the table's, for the operations that inner loops use. */
static int did_small_work(const char *operation, int type, th_slot *slots)
{
    if (type != th_Float && type != th_Double) return 0;
    th_tensor *r = slots[1].pointer, *t = slots[2].pointer, *u = slots[3].pointer, *w = slots[4].pointer;
    double a = slots[3].number;
    if (strncmp(operation, "Tensor_", 7) || !r || r->type != type) return 0;
    operation += 7;
    if ((IS("fill") || IS("zero")) && is_small(r)) {
        EACH(r) put(r, n, slots[2].number);
        return 1;
    }
    if (is_small(r) && (IS("sumall") || (IS("dot") && FITS(r) && t->type == type))) {
        EACH(r) slots[0].number += get(r, n) * (t ? get(t, n) : 1);
        return 1;
    }
    MAP("add", t, get(t, n) + a)
    MAP("sub", t, get(t, n) - a)
    MAP("mul", t, get(t, n) * a)
    MAP("div", t, get(t, n) / a)
    MAP("abs", t, fabs(get(t, n)))
    MAP("sqrt", t, sqrt(get(t, n)))
    MAP("cadd", w, get(t, n) + a * get(w, n))
    MAP("csub", w, get(t, n) - a * get(w, n))
    MAP("cmul", u, get(t, n) * get(u, n))
    MAP("cdiv", u, get(t, n) / get(u, n))
    return 0;
}

/* The slots of a tensor operation are at least five. */
void th_run(const char *operation, int type, int is_cuda, th_slot *slots)
{
    if (!is_cuda && operation[0] == 'T' && did_small_work(operation, type, slots)) return;
    if (th_python(operation, type, is_cuda, slots)) THError("%s failed", operation);
}
