"""ImageNet networks, by their timm names."""

import timm
from torch import Tensor, nn

from venule.errors import UsageError


def imagenet_scaled(rgb: Tensor) -> Tensor:
    """From values of 0 to 1."""
    mean, spread = timm.data.IMAGENET_DEFAULT_MEAN, timm.data.IMAGENET_DEFAULT_STD
    return (rgb - rgb.new_tensor(mean)[:, None, None]) / rgb.new_tensor(spread)[:, None, None]


def pretrained(name: str, **options: object) -> nn.Module:
    try:
        return timm.create_model(name, pretrained=True, **options)  # type: ignore[arg-type]
    except Exception as error:  # timm, the hub and its HTTP client share no narrower base
        raise UsageError(
            f"the pretrained weights of '{name}' could not be loaded, and venule puts no others "
            f"in their place: {str(error).splitlines()[0]}"
        ) from error
