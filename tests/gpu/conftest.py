import pytest
import torch

from gridcade import _native

HAS_GPU = hasattr(_native.Environment, "use_gpu") and torch.cuda.is_available()
NEEDS_GPU = pytest.mark.skipif(not HAS_GPU, reason="needs a GPU and a build with GRIDCADE_CUDA")


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=NEEDS_GPU)])
def device(request):
    return request.param


@pytest.fixture(params=[pytest.param("cuda", marks=NEEDS_GPU)])
def gpu(request):
    return request.param
