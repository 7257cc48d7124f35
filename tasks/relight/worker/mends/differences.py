"""Which routes are faithful to which ops, as tests/e2e/in_torch/compare_routes.py finds them.

An op is listed if any release or device that was compared shows a difference.
"""

from __future__ import annotations


def _ops(names: str) -> frozenset[str]:
    return frozenset(names.split())


DIFFERS = {
    "contiguous": _ops("""
        _batch_norm_with_update _fft_c2c _fft_c2r _fft_r2c _log_softmax_backward_data
        _native_batch_norm_legit batch_norm batch_norm_backward bernoulli binary_cross_entropy
        cauchy channel_shuffle cholesky cholesky_solve convolution_backward exponential floor_divide
        geometric glu_backward hardswish_backward hardtanh_backward huber_loss_backward index ldexp
        linalg_lstsq log_normal log_sigmoid max_unpool2d mse_loss_backward multinomial mvlgamma
        native_dropout native_dropout_backward nll_loss2d_forward nonzero_static normal pow
        randint_like randn_like reflection_pad2d reflection_pad2d_backward reflection_pad3d
        reflection_pad3d_backward replication_pad2d replication_pad2d_backward replication_pad3d
        replication_pad3d_backward smooth_l1_loss_backward uniform upsample_bilinear2d
        upsample_trilinear3d
    """),
    "dense": _ops("""
        linalg_lstsq native_dropout normal randint_like randn_like scaled_dot_product_attention
    """),
    "float32": _ops("""
        _batch_norm_with_update _flash_attention_forward _histogramdd_bin_edges
        _native_batch_norm_legit addr batch_norm complex div histc huber_loss ldexp
        linalg_matrix_exp multinomial nan_to_num native_dropout nextafter normal rand randint_like
        randn randn_like searchsorted soft_margin_loss softshrink_backward sub uniform
    """),
    "float64": _ops("""
        _batch_norm_with_update _histogramdd_bin_edges _native_batch_norm_legit _weight_int8pack_mm
        addr bernoulli complex huber_loss ldexp linalg_lstsq nan_to_num nextafter normal rand randn
        randn_like soft_margin_loss uniform
    """),
    "cpu": _ops("""
        _batch_norm_with_update _efficient_attention_forward _fft_c2c _fft_r2c
        _flash_attention_forward _native_batch_norm_legit _use_cudnn_ctc_loss _use_miopen_ctc_loss
        addr binary_cross_entropy_backward div fractional_max_pool2d_backward
        fractional_max_pool3d_backward histc huber_loss linalg_lstsq linalg_lu
        max_pool3d_with_indices max_pool3d_with_indices_backward native_dropout_backward
        nonzero_static remainder unique_consecutive unique_dim
    """),
}
"""By route, the ops that never take it."""

FAITHFUL_DECOMPOSITIONS = _ops("""
    _adaptive_avg_pool2d _chunk_cat _euclidean_dist _log_softmax _prelu_kernel
    _prelu_kernel_backward _safe_softmax _softmax _softmax_backward_data _unsafe_masked_index
    _unsafe_masked_index_put_accumulate _upsample_bilinear2d_aa _upsample_nearest_exact1d
    _upsample_nearest_exact2d _upsample_nearest_exact3d abs acos acosh add addbmm addcdiv addcmul
    addmm addmv alias_copy all amax amin aminmax any arange asin asinh atan atan2 atanh baddbmm
    binary_cross_entropy_backward binary_cross_entropy_with_logits bitwise_and bitwise_left_shift
    bitwise_not bitwise_or bitwise_right_shift bitwise_xor block_diag bucketize cat ceil celu clamp
    clamp_max clamp_min col2im complex constant_pad_nd copysign cos cosh count_nonzero cumprod
    cumsum deg2rad diag_embed diagonal_backward diagonal_copy digamma dist dot elu elu_backward
    embedding embedding_dense_backward eq erf erfc erfinv exp exp2 expand_copy expm1 eye fill flip
    floor fmax fmin fmod frac frexp full gcd ge gelu gelu_backward glu grid_sampler_2d gt hardshrink
    hardsigmoid hardsigmoid_backward hardswish hardtanh heaviside hypot i0 igamma igammac im2col
    index_add index_copy index_fill index_put index_reduce index_select isin isinf isnan isneginf
    isposinf lcm le leaky_relu leaky_relu_backward lerp lgamma linalg_cross linalg_vector_norm
    linspace log log10 log1p log2 logaddexp logaddexp2 logical_and logical_not logical_or
    logical_xor logit logit_backward logspace logsumexp lt masked_fill max_pool2d_with_indices
    max_pool2d_with_indices_backward max_pool3d_with_indices max_unpool3d maximum mean minimum mish
    mish_backward mse_loss mul multi_margin_loss multilabel_margin_loss_forward mv nan_to_num nansum
    narrow_copy ne neg new_full new_ones new_zeros nextafter nll_loss2d_backward nll_loss_backward
    nll_loss_forward norm ones ones_like permute_copy pixel_shuffle pixel_unshuffle polar prod
    rad2deg randn reciprocal reflection_pad1d reflection_pad1d_backward relu renorm repeat
    replication_pad1d roll rot90 round rsqrt rsub scatter scatter_add scatter_reduce select_backward
    sgn sigmoid sigmoid_backward sign signbit silu silu_backward sin sinc sinh slice_backward
    smooth_l1_loss soft_margin_loss_backward softplus softplus_backward softshrink special_bessel_j0
    special_bessel_j1 special_entr special_erfcx special_i0e special_i1 special_i1e special_log_ndtr
    special_ndtri special_spherical_bessel_j0 special_xlog1py special_zeta split_with_sizes_copy
    sqrt squeeze_copy stack std std_mean sum t_copy take tan tanh tanh_backward threshold
    threshold_backward trace transpose_copy tril tril_indices triu triu_indices trunc unbind_copy
    unfold_backward unfold_copy unsqueeze_copy upsample_bicubic2d upsample_linear1d
    upsample_nearest1d upsample_nearest2d upsample_nearest3d var var_mean vdot view_copy where xlogy
    zero zeros zeros_like
""")
"""A decomposition is other code altogether, so it is used only if it has been compared."""

STRIDES_ARE_PREDICTED = {
    "float32": _ops("""
        convolution convolution_backward scaled_dot_product_attention
    """),
    "float64": _ops("""
        convolution convolution_backward scaled_dot_product_attention
    """),
    "cpu": _ops("""
        _fft_c2c _fft_c2r _fft_r2c _linalg_svd batch_norm channel_shuffle convolution
        convolution_backward linalg_eig log_sigmoid max_unpool2d pixel_shuffle pixel_unshuffle
        reflection_pad2d reflection_pad2d_backward reflection_pad3d reflection_pad3d_backward
        replication_pad2d replication_pad2d_backward replication_pad3d replication_pad3d_backward
        scaled_dot_product_attention
    """),
}
"""By route, the ops whose kernel for another type or device lays out its results otherwise."""

NOT_QUITE_ELEMENTWISE = _ops("masked_fill threshold_backward")
"""torch calls these pointwise, but they do not take their strides from their operands."""
