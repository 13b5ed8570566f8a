#define ROWS 3
enum mode { PLAIN, DOUBLED = 5 };
typedef THFloatTensor Matrix;
typedef double weight_t;
const int TABLE[2][2] = {{1, 2}, {3, 4}};

int rank(THFloatTensor *t);
weight_t weighted(Matrix *t, weight_t weight, unsigned char times, enum mode how);
void count_up(THFloatTensor *t);
void grow(THFloatTensor *t, long rows, long columns);
int is_absent(THFloatTensor *t);
void refuse(THFloatTensor *t, int how);
THFloatTensor *row_of(THFloatTensor *t, int row);
THLongTensor *true_places(THByteTensor *mask);
void views(THFloatTensor *out, THFloatTensor *t);
void arithmetic(THDoubleTensor *out, THDoubleTensor *a, THDoubleTensor *b);
void integers(THIntTensor *out, THFloatTensor *t);
void product(THFloatTensor *c, THFloatTensor *a, THFloatTensor *b, THFloatTensor *y, THFloatTensor *x);
void best(THFloatTensor *values, THLongTensor *places, THFloatTensor *t);
void running(THFloatTensor *out, THFloatTensor *t);
float remember(THFloatTensor *t);
void add_along(THFloatTensor *from, THFloatTensor *to);
void flip(THFloatTensor *t);
float stepped(THFloatTensor *t, int step);
float corner_of_inverse(THFloatTensor *t);
unsigned long long doubled(unsigned long long n);
int undeclared(int n);
int on_gpu(THCudaTensor *t);
int only_with_cuda(THCudaTensor *t);
