"""Training the models. Only this sub-package imports torch."""

import os

# Hugging Face's client reads this as it loads. Downloading weights is then all that it does.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
