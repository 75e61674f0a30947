"""The device, the dtype and the number of threads."""

import os

import torch

from connectives.errors import InputError, unknown_name
from ..options import DTYPES


def choose_device(device: str) -> str:
    present = torch.accelerator.current_accelerator(check_available=True)
    if device == "auto":
        return present.type if present else "cpu"
    try:
        chosen = torch.device(device)
    except RuntimeError as error:
        raise InputError(f"Unknown device {device!r}. Give auto, cpu, cuda, cuda:N or mps.") from error
    if chosen.type == "cpu":
        return "cpu"
    if not present or present.type != chosen.type or (chosen.index or 0) >= torch.accelerator.device_count():
        raise InputError(f"torch finds no device {device!r} here. Leave the device at auto, or give cpu.")
    return device


def fast_at_bfloat16(device: str) -> bool:
    """Whether the hardware multiplies bfloat16 itself. Emulated, it is several times slower than float32."""
    if device.startswith("cuda"):
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    capabilities = torch.cpu.get_capabilities()
    in_use = device == "cpu" and torch.backends.cpu.get_cpu_capability() == "AVX512"  # a setting can turn it off
    return in_use and any(capabilities.get(flag) for flag in ("avx512_bf16", "amx_bf16"))


def has_vnni() -> bool:
    """Whether the CPU sums products of 8-bit integers in one instruction."""
    capabilities = torch.cpu.get_capabilities()
    return any(capabilities.get(flag) for flag in ("avx512_vnni", "avx_vnni", "amx_int8"))


def faster_with_onednn(dtype: torch.dtype) -> bool:
    """Whether to call oneDNN directly. On AMD with AVX-512, torch's default for float32, MKL, has half its speed."""
    if not torch.backends.mkldnn.is_available():
        return False
    if dtype == torch.bfloat16:
        return fast_at_bfloat16("cpu") and bool(torch.ops.mkldnn._is_mkldnn_bf16_supported())
    capabilities = torch.cpu.get_capabilities()
    amd = str(capabilities.get("cpu_name", "")).startswith("AMD")
    return dtype == torch.float32 and amd and bool(capabilities.get("avx512_f"))


def floating_dtype(dtype: str) -> str:
    """Give the dtype of all that a model in `dtype` does not compute in integers."""
    if dtype != "int8":
        return dtype
    return "bfloat16" if faster_with_onednn(torch.bfloat16) else "float32"


def is_out_of_memory(error: RuntimeError) -> bool:
    """Only CUDA and XPU raise the class for it. Apple's devices and the CPU's allocator say it in words."""
    said = ("out of memory", "invalid buffer size", "can't allocate memory", "not enough memory")
    return isinstance(error, torch.OutOfMemoryError) or any(words in str(error).lower() for words in said)


def choose_dtype(dtype: str, device: str) -> str:
    if dtype not in DTYPES:
        raise unknown_name("dtype", str(dtype), DTYPES)
    if dtype == "auto":
        return "bfloat16" if fast_at_bfloat16(device) else "float32"
    if dtype == "int8" and device != "cpu":
        raise InputError(f'int8 is for CPUs, and the device is {device}. Use `dtype="auto"`, or `device="cpu"`.')
    return dtype


def prepare_memory() -> None:
    """Set the allocator and oneDNN up for batches that each have another shape."""
    # Until it has freed a larger array, up to 32 MiB, glibc hands each batch's back, and faults them in again.
    torch.empty(31 * 2**20, dtype=torch.uint8)
    # oneDNN and torch would each keep the kernels of the last 1,024 shapes, which take a gigabyte and never recur.
    for setting in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(setting, "128")


def use_threads(threads: int) -> None:
    if threads < 1:
        raise InputError(f"Cannot use {threads} threads. Give 1 or more.")
    torch.set_num_threads(threads)
