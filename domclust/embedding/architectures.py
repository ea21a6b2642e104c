"""The networks that embed domains. The table holds names, so that listing them does not load torch."""

ARCHITECTURES = {
    "default": "network:TraitNetwork",
    "thesis": "thesis:ThesisNetwork",
    "mean": "thesis:MeanModel",
}
