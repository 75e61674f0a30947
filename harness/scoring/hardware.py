"""The device, the dtype and the number of threads."""

from functools import cache

import torch

from connectives.dataset_scripts.errors import InputError, unknown_name

DTYPES = ("auto", "float32", "bfloat16", "float16")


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
    return device == "cpu" and any(capabilities.get(flag) for flag in ("avx512_bf16", "amx_bf16"))


@cache
def faster_with_onednn() -> bool:
    """Whether this is an AMD CPU with AVX-512, where torch's default for float32, MKL, has half the speed of oneDNN."""
    capabilities = torch.cpu.get_capabilities()
    amd = str(capabilities.get("cpu_name", "")).startswith("AMD")
    return amd and bool(capabilities.get("avx512_f")) and bool(torch.backends.mkldnn.is_available())


def choose_dtype(dtype: str, device: str) -> str:
    if dtype not in DTYPES:
        raise unknown_name("dtype", str(dtype), DTYPES)
    if dtype == "auto":
        return "bfloat16" if fast_at_bfloat16(device) else "float32"
    return dtype


def use_threads(threads: int) -> None:
    if threads < 1:
        raise InputError(f"Cannot use {threads} threads. Give 1 or more.")
    torch.set_num_threads(threads)
