"""What `torch_ops` does not say of a result: the positions of arguments, fixed ranks, named types and layers."""

from gradfix.analysis.torch_ops import operations_with, words
from gradfix.analysis.values.model import Dtype

_SAME_TENSOR = words("share_memory requires_grad")
# The result has the element type and the shape of the first operand.
PRESERVING = operations_with("new", "conversion", "detached", "edit", element="same", shape="same") | _SAME_TENSOR
# The same shape, in floating point.
FLOATING = operations_with(element="floating", shape="same")
# The element type and the rank stay; the sizes change.
RESIZING = operations_with("new", "hidden", "view", element="same", shape="rank")
COMPARISONS = operations_with(element="bool", shape="broadcast")
ARITHMETIC = operations_with(element="promoted")
DIVISIONS = operations_with(element="floating", shape="broadcast")
# The position of `dim` and of `keepdim` after the operand.
REDUCTIONS = {
    **dict.fromkeys(words("sum prod mean max min median mode argmax argmin any all logsumexp amax amin"), (0, 1)),
    **dict.fromkeys(words("std var"), (0, 2)),
    **dict.fromkeys(words("norm kthvalue"), (1, 2)),
}
WITH_INDICES = words("max min median mode kthvalue")
FIXED_RANK = {
    "dot": 0, "dist": 0, "trace": 0, "mv": 1, "addmv": 1, "masked_select": 1, "mm": 2, "addmm": 2, "ger": 2, "outer": 2,
    "bmm": 3, "baddbmm": 3, "conv1d": 3, "conv2d": 4, "conv3d": 5, "conv_transpose1d": 3, "conv_transpose2d": 4,
    "conv_transpose3d": 5, "affine_grid": None, "diag": None, "einsum": None, "embedding": None,
    "pairwise_distance": None, "unfold": None,
}  # fmt: skip
RESHAPING = words("view reshape expand repeat resize")
SHAPED_AS = operations_with(shape="as") | {"resize_as"}
SPLITTING = operations_with("pieces", shape="rank")
# Their leading arguments are sizes.
SIZED_FACTORIES = words("zeros ones empty rand randn")
CASTS = {
    "bool": Dtype.BOOL, "byte": Dtype.BYTE, "char": Dtype.INTEGER, "short": Dtype.INTEGER, "int": Dtype.INTEGER,
    "long": Dtype.INTEGER, "half": Dtype.HALF, "float": Dtype.FLOAT, "double": Dtype.DOUBLE,
}  # fmt: skip
TENSOR_TYPES = {f"{name.title()}Tensor": dtype for name, dtype in CASTS.items()} | {"Tensor": Dtype.FLOAT}
DTYPE_NAMES = {
    **dict.fromkeys(words("bool bool_"), Dtype.BOOL),
    **dict.fromkeys(words("uint8 ubyte u1"), Dtype.BYTE),
    **dict.fromkeys(words("int8 int16 int32 int64 short int long int_ intp"), Dtype.INTEGER),
    **dict.fromkeys(words("half float16 bfloat16"), Dtype.HALF),
    **dict.fromkeys(words("float float32"), Dtype.FLOAT),
    **dict.fromkeys(words("double float64"), Dtype.DOUBLE),
}
COUNTS = words("dim ndimension numel nelement element_size get_device")
TESTS = words("is_contiguous is_floating_point is_tensor equal allclose")

# Methods that NumPy arrays, containers and modules do not have, and whose result is a tensor.
TENSOR_ONLY = words("""
    unsqueeze view_as expand_as type_as permute contiguous masked_fill masked_select masked_scatter index_select
    index_fill scatter_add clamp clamp_min clamp_max detach long byte new_zeros new_ones new_full new_empty new_tensor
    mm bmm sigmoid tanh log_softmax resize_as
""")

# The positions of `size_average` and of `reduce`, which `reduction` follows.
LOSS_FUNCTIONS = {
    **dict.fromkeys(words("l1_loss mse_loss smooth_l1_loss kl_div soft_margin_loss multilabel_margin_loss"), (2, 3)),
    **dict.fromkeys(words("""
        binary_cross_entropy binary_cross_entropy_with_logits multilabel_soft_margin_loss hinge_embedding_loss
    """), (3, 4)),
    **dict.fromkeys(words("nll_loss cross_entropy"), (3, 5)),
    **dict.fromkeys(words("cosine_embedding_loss margin_ranking_loss"), (4, 5)),
    "poisson_nll_loss": (4, 6), "multi_margin_loss": (5, 6), "triplet_margin_loss": (7, 8),
}  # fmt: skip
LOSS_MODULES = {
    **dict.fromkeys(words("L1Loss MSELoss SmoothL1Loss KLDivLoss SoftMarginLoss MultiLabelMarginLoss"), (0, 1)),
    **dict.fromkeys(words("""
        BCELoss BCEWithLogitsLoss MultiLabelSoftMarginLoss HingeEmbeddingLoss CosineEmbeddingLoss MarginRankingLoss
    """), (1, 2)),
    **dict.fromkeys(words("NLLLoss NLLLoss2d CrossEntropyLoss"), (1, 3)),
    "PoissonNLLLoss": (2, 4), "MultiMarginLoss": (3, 4), "TripletMarginLoss": (4, 5),
}  # fmt: skip

RANK_KEEPING_LAYERS = words("""
    Linear Identity ReLU ReLU6 LeakyReLU PReLU RReLU ELU SELU GELU SiLU Sigmoid Tanh Hardtanh Softplus Softsign Softmax
    Softmin LogSoftmax LogSigmoid Threshold Dropout Dropout2d Dropout3d AlphaDropout BatchNorm1d LayerNorm GroupNorm
    Upsample PixelShuffle
""")
# The rank of a batch, which is the only input that these layers took before PyTorch 1.10.
BATCH_LAYERS = {
    **{
        f"{layer}{dimensions}d": dimensions + 2
        for layer in words("Conv ConvTranspose MaxPool AvgPool AdaptiveAvgPool AdaptiveMaxPool InstanceNorm")
        for dimensions in (1, 2, 3)
    },
    **dict.fromkeys(words("BatchNorm2d ReflectionPad2d ReplicationPad2d UpsamplingBilinear2d UpsamplingNearest2d"), 4),
    "BatchNorm3d": 5,
}
OTHER_LAYERS = words("""
    Sequential ModuleList ModuleDict Module DataParallel DistributedDataParallel Embedding Flatten RNN GRU LSTM RNNCell
    GRUCell LSTMCell Bilinear CosineSimilarity PairwiseDistance ZeroPad2d
""")
