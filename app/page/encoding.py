"""A part of the page as JSON, with arrays packed as bytes. assets/js/columns.js unpacks them."""

import json
import math
from base64 import b64encode
from dataclasses import is_dataclass
from typing import Any

import numpy as np


def encode(part: Any) -> str:
    return json.dumps(part, default=packed, allow_nan=False, separators=(",", ":"))


def packed(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray):
        # Browsers have no handy 64-bit integers. Floats stay whole: users' data needs the digits.
        array = value.astype({"b1": "u1", "i8": "i4"}.get(kind := value.dtype.str[1:], kind))
        data = b64encode(array.tobytes()).decode()
        return {"packed": array.dtype.name, "shape": array.shape, "data": data}
    if is_dataclass(value):
        fields = {k: None if is_nan(v) else v for k, v in vars(value).items()}
        return {"kind": type(value).__name__, **fields}
    raise TypeError(f"A {type(value).__name__} cannot be sent to the page.")


def is_nan(value: Any) -> bool:
    return isinstance(value, float) and not math.isfinite(value)
