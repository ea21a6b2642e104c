"""From Zeek logs to clusters and guesses with zat, pandas and scikit-learn: peer_notebook.py LOGS VERDICTS OUTPUT"""

import sys

import numpy as np
import pandas as pd
import tldextract
from sklearn.cluster import MiniBatchKMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import normalize, scale
from zat.log_to_dataframe import LogToDataFrame

FLOW = ["orig_bytes", "resp_bytes", "orig_pkts", "resp_pkts"]
URLS_A_DOMAIN = 32  # as many as domclust looks at


def main(logs: str, verdicts: str, output: str) -> None:
    def read(name: str, columns: list[str]) -> pd.DataFrame:
        return LogToDataFrame().create_dataframe(
            f"{logs}/{name}.log", False, aggressive_category=False, usecols=columns
        )

    requests = read("http", ["uid", "id.orig_h", "host", "uri"]).merge(read("conn", ["uid", *FLOW]), "left", "uid")
    split = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
    domains = {
        host: split(host).top_domain_under_public_suffix or ".".join(host.split(".")[-2:])
        for host in requests["host"].unique()
    }
    requests["domain"] = requests["host"].map(domains)

    sample = requests[["domain", "uri"]].sample(frac=1, random_state=0).groupby("domain").head(URLS_A_DOMAIN)
    documents = sample["uri"].astype(str).groupby(sample["domain"]).agg(" ".join)
    counts = TfidfVectorizer(analyzer="char", ngram_range=(3, 3), min_df=2, sublinear_tf=True, dtype=np.float32)
    text = normalize(TruncatedSVD(128, random_state=0).fit_transform(counts.fit_transform(documents)))
    flow = requests.groupby("domain")[FLOW].mean().loc[documents.index].astype(float).fillna(0)
    vectors = normalize(np.hstack([text, 0.1 * scale(np.log1p(flow))])).astype(np.float32)

    found = pd.DataFrame(index=documents.index)
    found["cluster"] = MiniBatchKMeans(max(2, len(found) // 30), random_state=0).fit_predict(vectors)
    judged = pd.read_csv(verdicts)
    neighbours = KNeighborsClassifier(1).fit(vectors[found.index.get_indexer(judged["domain"])], judged["category"])
    found.assign(category=neighbours.predict(vectors)).to_csv(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
