"""Categories to offer in help and completion: the twenty of the thesis's table 5.2. Any other text is as valid."""

CATEGORIES = (
    "legitimate",
    "ad-injector",
    "anonymizer",
    "apt",
    "banking-trojan",
    "click-fraud",
    "cryptominer",
    "data-exfiltration",
    "exploit-kit",
    "information-stealer",
    "malicious-content",
    "malvertising",
    "malware-distribution",
    "money-scam",
    "pua",
    "ransomware",
    "scareware",
    "spam-botnet",
    "spam-tracking",
    "trojan",
)
