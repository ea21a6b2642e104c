"""Training losses, one a module. The table holds names, so that listing them does not load torch."""

LOSSES = {
    "contrastive": "contrastive:Contrastive",
    "cpc": "cpc:Cpc",
    "cpc-random": "cpc:CpcRandom",
    "triplet": "triplet:Triplet",
    "magnet": "magnet:Magnet",
    "classification": "classification:Classification",
}
